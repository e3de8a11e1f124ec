// A secret that was typed into an agent's connection settings is not copied into anything that we write or print.
import { REDACTED } from '../core/secrets/names.ts';
import {
  isRemote,
  type AgentConfig,
  type McpServer,
  type ModelChoice,
  type SubAgentConfig,
} from '../core/agent-config.ts';
import { createRedactor } from '../core/secrets/redactor.ts';
import { namesSecret } from './excerpt.ts';

/** Gives the stand-in for a secret, from the name of the place that held it. */
export type StandIn = (name: string) => string;

/** Local servers take a word such as `none` for a key. */
const PLACEHOLDER = /^(|none|dummy|empty|ollama|not[-_]needed|true|false)$/i;
const redactKnownShapes = createRedactor();

/** `NAME=value`, `--flag=value`, a URL's query and password, and keys of well-known shapes. */
function replaceWithin(text: string, name: string, standIn: StandIn): string {
  return redactKnownShapes(text)
    .replace(/(?<![\w-])([\w-]+)=([^&\s]+)/g, (pair, key: string, value: string) =>
      namesSecret(key) && !value.includes('${') ? `${key}=${standIn(key)}` : pair,
    )
    .replace(/\bBearer [\w.~+/=-]{8,}/g, `Bearer ${REDACTED}`)
    .replaceAll(REDACTED, () => standIn(`${name}_secret`));
}

function replaceValue(name: string, value: string, standIn: StandIn): string {
  if (!namesSecret(name) || value.includes('${') || PLACEHOLDER.test(value))
    return replaceWithin(value, name, standIn);
  const [scheme = ''] = /^(Bearer|Basic|Token) /i.exec(value) ?? [];
  return scheme + standIn(name);
}

function replaceInMap(
  map: Record<string, string> | undefined,
  standIn: StandIn,
): Record<string, string> | undefined {
  return (
    map &&
    Object.fromEntries(Object.entries(map).map(([name, value]) => [name, replaceValue(name, value, standIn)]))
  );
}

export function modelWithoutSecrets(
  model: ModelChoice | undefined,
  standIn: StandIn,
): ModelChoice | undefined {
  if (typeof model !== 'object') return model;
  return {
    ...model,
    base_url: model.base_url && replaceWithin(model.base_url, 'model', standIn),
    api_key: model.api_key && replaceValue(`${model.name ?? 'model'}_api_key`, model.api_key, standIn),
  };
}

export function serverWithoutSecrets(name: string, server: McpServer, standIn: StandIn): McpServer {
  const named: StandIn = (key) =>
    standIn(key.toLowerCase().includes(name.toLowerCase()) ? key : `${name}_${key}`);
  if ('url' in server) {
    return {
      ...server,
      url: replaceWithin(server.url, name, named),
      headers: replaceInMap(server.headers, named),
    };
  }
  const args = server.args?.map((arg, index, all) => {
    const flag = /^--([\w-]+)$/.exec(all[index - 1] ?? '')?.[1];
    return flag && !arg.startsWith('-') ? replaceValue(flag, arg, named) : replaceWithin(arg, name, named);
  });
  return { ...server, args, env: replaceInMap(server.env, named) };
}

/** A stand-in that is a variable, and tells the user to set it. */
export function variableStandIn(tell: (message: string) => void): StandIn {
  return (name) => {
    const variable = name
      .toUpperCase()
      .replace(/[\W_]+/g, '_')
      .replace(/^(?=\d)/, '_');
    tell(`A secret that was written in the file is not copied. Set it in the variable ${variable}.`);
    return `\${${variable}}`;
  };
}

export function mapServers(
  servers: Record<string, McpServer>,
  change: (name: string, server: McpServer) => McpServer,
): Record<string, McpServer> {
  return Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, change(name, server)]));
}

function subAgentWithoutSecrets(entry: SubAgentConfig, standIn: StandIn): SubAgentConfig {
  if (!entry.agent || !isRemote(entry.agent)) return entry;
  const named: StandIn = (key) => standIn(`${entry.name}_${key}`);
  return {
    ...entry,
    agent: replaceWithin(entry.agent, entry.name, named),
    headers: replaceInMap(entry.headers, named),
  };
}

export function withoutSecrets(config: AgentConfig, standIn: StandIn): AgentConfig {
  const common = {
    model: modelWithoutSecrets(config.model, standIn),
    agents: config.agents?.map((agent) => withoutSecrets(agent, standIn)),
    ...('sub_agents' in config && {
      sub_agents: config.sub_agents?.map((entry) => subAgentWithoutSecrets(entry, standIn)),
    }),
  };
  if (!('mcp_servers' in config) || !config.mcp_servers) return { ...config, ...common };
  const mcp_servers = mapServers(config.mcp_servers, (name, server) =>
    serverWithoutSecrets(name, server, standIn),
  );
  return { ...config, ...common, mcp_servers };
}
