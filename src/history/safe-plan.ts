// Finds the secrets that a run may meet, so that nothing stored or exported holds one.
import { createRedactor, redactedJson, type Redact } from '../core/secrets/redactor.ts';
import { REDACTED, secretsIn, mayNameSecret } from '../core/secrets/names.ts';
import { isObject } from '../core/json.ts';
import type { Plan, PlannedAgent } from '../core/plan.ts';
import type { Tool } from '../core/tool.ts';
import { variableOf, variablesIn, type Environment } from '../core/variables.ts';
import { sha256 } from '../system/digest.ts';

const PLAIN_HEADER = /^(accept(-\w+)?|content-\w+|user-agent|cache-control|[\w-]*version)$/i;
const SCHEME = /^(Bearer|Basic|Token) +/i;
/** `--token=x`, `?key=x` and `user:x@host`. A pair's name is checked afterwards. */
const EMBEDDED = /(?<![\w-])([\w-]+)=([^&\s]+)|(?<=:\/\/[^\s:/@]{0,200}:)[^\s/@]{1,200}(?=@)/g;
/** A tool's argument, in an HTTP or command tool. */
const ARGUMENT = /^\{\w+\}$/;

export interface SafePlan {
  redact: Redact;
  /** JSON without any of the run's secrets. */
  stringify: (value: unknown) => string;
  /** The plan without its secrets. */
  json: string;
  hash: string;
}

type Hide = (secret: string) => string;

function hideEmbedded(text: string, hide: Hide): string {
  return text.replace(EMBEDDED, (whole, name: string | undefined, value: string) => {
    if (name === undefined) return hide(whole);
    return mayNameSecret(name) ? `${name}=${hide(value)}` : `${name}=${hideEmbedded(value, hide)}`;
  });
}

/** Connection settings with `hide` applied to every place that takes a secret. */
function hideIn<T>(value: T, hide: Hide, isSecretPlace = false, key = ''): T {
  if (typeof value === 'string') return (isSecretPlace ? hide(value) : hideEmbedded(value, hide)) as T;
  if (Array.isArray(value)) {
    return value.map((item: unknown, index) => {
      const flag = /^--?([\w-]+)$/.exec(String(value[index - 1]))?.[1];
      return hideIn(item, hide, isSecretPlace || mayNameSecret(flag ?? ''));
    }) as T;
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([name, item]) => {
    const takesSecret = key === 'headers' ? !PLAIN_HEADER.test(name) : mayNameSecret(name);
    return [name, hideIn(item, hide, takesSecret, name)];
  });
  return Object.fromEntries(entries) as T;
}

function hideInTool(tool: Tool, hide: Hide): Tool {
  if (!tool.library) return tool;
  const { command, http, mcp, env } = tool.library.definition;
  const definition = { ...tool.library.definition, ...hideIn({ command, http, mcp, env }, hide) };
  return { ...tool, library: { ...tool.library, definition } };
}

function hideInAgent(agent: PlannedAgent, hide: Hide): PlannedAgent {
  const common = {
    model: hideIn(agent.model, hide),
    tools: agent.tools.map((tool) => hideInTool(tool, hide)),
  };
  if (agent.kind !== 'agent') return { ...agent, ...common };
  return { ...agent, ...common, mcpServers: hideIn(agent.mcpServers, hide) };
}

/** `defaultModel` is the user's own choice, which may hold a key too. */
export function safePlan(plan: Plan, env: Environment, defaultModel?: unknown): SafePlan {
  const secrets = secretsIn(env);
  const hide: Hide = (written) => {
    const value = written.replace(SCHEME, '');
    if (value === '' || ARGUMENT.test(value)) return written;
    const variables = variablesIn(value);
    if (variables.length === 0) {
      secrets.push(value);
      return written.slice(0, -value.length) + REDACTED;
    }
    for (const { name, fallback = '' } of variables) secrets.push(variableOf(env, name) ?? '', fallback);
    return written;
  };
  hideIn(defaultModel, hide);
  const agents = Object.entries(plan.agents).map(([id, agent]) => [id, hideInAgent(agent, hide)] as const);

  // A password such as `postgres` may also be part of a name, and a run cannot be followed without its names.
  const names = agents
    .flatMap(([id, agent]) => [id, agent.name, ...agent.tools.map(({ name }) => name)])
    .join('\n');
  const redact = createRedactor(
    secrets.filter((secret) => !names.includes(secret)),
    'likely',
  );
  const stringify = (value: unknown): string => redactedJson(value, redact);
  const json = stringify({ root: plan.root, agents: Object.fromEntries(agents) });
  return { redact, stringify, json, hash: sha256(json) };
}
