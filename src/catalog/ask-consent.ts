import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { McpServer } from '../core/agent-config.ts';
import { MusterError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { PlannedAgent } from '../core/plan.ts';
import { compareText } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';
import { variablesIn } from '../core/variables.ts';
import type { Workspace } from '../core/workspace.ts';
import { writeFileAtomic } from '../system/files.ts';
import type { Agree } from './consent.ts';
import { readJsonIfSound } from './folders.ts';
import { consentFile, type Install } from './installs/installed.ts';
import { filesUnder, sha256 } from './package.ts';
import { commandOfServer, commandOfTool, filesBehind, isCode } from './scripts.ts';
import { refuseNewerFormat, storedJson } from './stored-format.ts';

/** One thing that an agent would do, which needs consent. */
interface Power {
  /** Completes "It would …". */
  what: string;
  /** All that decides what it does. */
  settings: unknown;
  /** Set when it runs code on this machine. */
  code?: { command: string[]; folder: string };
}

/** On one line and unambiguous, so that no argument can pass for a part of the question. */
function shown(...words: string[]): string {
  const visible = (word: string): string => JSON.stringify(word).replace(/[\p{Cf}\p{Zl}\p{Zp}]/gu, '\uFFFD');
  return words.map((word) => (/^[\w@%+=:,./{}$-]+$/.test(word) ? word : visible(word))).join(' ');
}

function variablesOf(settings: unknown): string[] {
  return [...new Set(variablesIn(JSON.stringify(settings)).map(({ name }) => name))];
}

function withVariables(what: string, settings: unknown): string {
  const names = variablesOf(settings);
  return names.length > 0 ? `${what}, and give it ${names.join(', ')}` : what;
}

function serverPower(name: string, server: McpServer, folder: string): Power {
  const command = commandOfServer(server);
  const what =
    'url' in server
      ? `connect to the MCP server ${shown(name)} at ${shown(server.url)}`
      : `start the MCP server ${shown(name)}: ${shown(...settingsOf(server.env), ...(command ?? []))}`;
  return { what: withVariables(what, server), settings: server, code: command && { command, folder } };
}

function settingsOf(env: Record<string, string> = {}): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${value}`);
}

function toolPowers({ name, library, ready }: Tool): Power[] {
  if (!library || !ready) return [];
  const { definition, file } = library;
  const { mcp, http, module, env, read_only } = definition;
  if (mcp) return [serverPower(name, mcp, dirname(file))];
  if (http) {
    const names = variablesOf(http);
    return names.length > 0
      ? [{ what: `send ${names.join(', ')} to ${shown(http.url)}`, settings: http }]
      : [];
  }
  const command = commandOfTool(definition) ?? [];
  const what = `${module ? 'load the module' : 'run'} ${shown(...settingsOf(env), ...command)} as the tool ${shown(name)}`;
  const settings = { command, env, read_only };
  return [{ what: withVariables(what, settings), settings, code: { command, folder: dirname(file) } }];
}

function agentPowers(agent: PlannedAgent): Power[] {
  const servers = Object.entries(agent.kind === 'agent' ? agent.mcpServers : {});
  const powers = servers.map(([name, server]) => serverPower(name, server, dirname(agent.file)));
  const { provider, name, base_url, api_key } = typeof agent.model === 'object' ? agent.model : {};
  if (!base_url) return powers;
  const settings = {
    provider: provider ?? name?.split('/')[0],
    base_url,
    api_key,
    variables: variablesOf(agent.model),
  };
  const keys = [...(api_key ? [] : ["the provider's key"]), ...settings.variables];
  return [
    ...powers,
    { what: `send ${['your prompts', ...keys].join(', ')} to ${shown(base_url)}`, settings },
  ];
}

/** A script can load another by a name that it computes, so all code in the folder counts, not only what is named. */
function codeOf(install: Install, { command, folder }: NonNullable<Power['code']>): string[][] {
  const root = realpathSync(install.folder);
  const everywhere = filesUnder(root).filter(
    (path) => isCode(path) || /(^|\/)(package\.json|[^./]+)$/.test(path),
  );
  const files = new Set([
    ...filesBehind(command, realpathSync(folder)),
    ...everywhere.map((path) => join(root, path)),
  ]);
  return [...files].sort(compareText).map((file) => [relative(root, file), sha256(readFileSync(file))]);
}

function readAgreed(file: string): unknown[] {
  const stored = readJsonIfSound(file);
  if (!isObject(stored)) return [];
  refuseNewerFormat(stored.format, file);
  return Array.isArray(stored.agreed) ? stored.agreed : [];
}

/** `files` are the agent files and tool libraries of the plan that lie in this install. */
export async function askConsent(
  workspace: Workspace,
  install: Install,
  agents: PlannedAgent[],
  files: Set<string>,
  agree: Agree,
): Promise<void> {
  const { name, record } = install;
  const powers = agents.flatMap((agent) => [
    ...(files.has(agent.file) ? agentPowers(agent) : []),
    ...agent.tools.filter(({ library }) => library && files.has(library.file)).flatMap(toolPowers),
  ]);
  const file = consentFile(workspace, name);
  const agreed = readAgreed(file);
  const fresh = new Map<string, string>();
  for (const { what, settings, code } of powers) {
    const fingerprint = sha256(
      JSON.stringify([record?.origin?.address, settings, code && codeOf(install, code)]),
    );
    if (!agreed.includes(fingerprint)) fresh.set(fingerprint, what);
  }
  if (fresh.size === 0) return;

  const who = record?.origin
    ? `${name} ${record.version}, from the registry '${record.origin.registry}',`
    : name;
  const question = [
    `${who} ${agreed.length > 0 ? 'has changed since you agreed to it, and would' : 'would'}:`,
    ...[...new Set(fresh.values())].map((what) => `  - ${what}`),
    `Its files are in ${install.folder}. Allow this?`,
  ].join('\n');
  if (!(await agree(question))) {
    throw new MusterError('needs_approval', `'${name}' did not run, because you did not agree.`, {
      hint: `Run it again to be asked again, or remove it: \`muster uninstall ${name}\`.`,
    });
  }
  await writeFileAtomic(file, storedJson({ agreed: [...readAgreed(file), ...fresh.keys()] }));
}
