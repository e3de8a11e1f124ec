import {
  addServer,
  allowsWorkingFolder,
  blockPaths,
  FILE_TOOLS,
  filterTools,
  forbid,
  grant,
  noAccess,
  READ_ONLY_TOOLS,
  refuseSelfApproval,
  toolsMatching,
  toVocabulary,
  widenGlob,
  type Access,
} from '../access.ts';
import type { Field } from '../field.ts';
import { nameServer, readServer } from '../servers.ts';
import { respellVariables } from '../variables.ts';

/** The first name of each is the one that an export writes. */
export const CAGENT_NAMES = {
  read_file: ['read_file', 'read_multiple_files'],
  list_files: ['list_directory', 'directory_tree', 'search_files'],
  search_files: ['search_files_content'],
  write_file: ['write_file'],
  edit_file: ['edit_file'],
  shell: ['shell'],
  fetch_url: ['fetch'],
};
const VOCABULARY = toVocabulary(CAGENT_NAMES);
export const CAGENT_TOOLSETS = new Map([
  ['filesystem', FILE_TOOLS],
  ['shell', ['shell']],
  ['fetch', ['fetch_url']],
]);
/** The one argument of each of our tools that a rule can test, by cagent's names for it. */
const ARGUMENTS = new Map([
  ['cmd', 'command'],
  ['command', 'command'],
  ['path', 'path'],
  ['paths', 'path'],
  ['url', 'url'],
  ['urls', 'url'],
]);

function addMcp(access: Access, toolset: Field, top: Field, isReadOnly: boolean): void {
  const reference = toolset.get('ref').word() ?? '';
  const shared = top.get('mcps').get(reference);
  const definition = shared.isSet ? shared : toolset;
  const catalogued = definition.get('ref').word();
  if (catalogued || isReadOnly) {
    shared.skip();
    if (isReadOnly) return toolset.drop('Muster cannot keep this MCP server to reading, so it is withheld.');
    return toolset.drop(
      `The MCP server ${catalogued} needs Docker's gateway, and cannot run here.`,
      'Give its `command` or `remote.url` instead.',
    );
  }
  const remote = definition.get('remote');
  const server = readServer(
    remote.isSet ? remote : definition,
    respellVariables,
    remote.get('transport_type').word(),
  );
  if (!server) return;
  definition.ignore('version');
  const filter = [toolset, definition]
    .map((field) => field.get('tools').rules())
    .find((rules) => rules.length > 0);
  const tools = filter?.flatMap((rule) => rule.word()?.split(',') ?? []).map((tool) => tool.trim());
  const name = toolset.get('name').word() ?? (reference || nameServer(server));
  addServer(access, toolset, name, { ...server, tools, optional: true });
}

/** Whether the toolset's own restrictions can be kept here. Those that can, are. */
function restrict(access: Access, toolset: Field): boolean {
  const unenforced = [toolset.get('sandbox'), toolset.get('allowed_domains')].find(({ isSet }) => isSet);
  if (unenforced) {
    toolset.drop(`Muster cannot enforce ${unenforced.label}, so this toolset is withheld.`);
    return false;
  }
  const domains = toolset.get('blocked_domains');
  forbid(
    access,
    domains,
    domains.ruleTexts().map((domain) => `fetch_url:url=*${domain}*`),
  );
  const paths = toolset.get('deny_list');
  blockPaths(access, paths, paths.ruleTexts());
  return allowsWorkingFolder(toolset.get('allow_list'));
}

/** A value that cannot be read counts as true, which is the narrower meaning. */
export function saysReadOnly(holder: Field): boolean {
  return holder.get('readonly').flag() ?? holder.get('readonly').isSet;
}

function dropToolset(toolset: Field, type: string): void {
  const isDefinable = type === 'script' || type === 'api';
  const hint = isDefinable ? 'Import the agent, and define these tools in tool_library.yaml.' : undefined;
  toolset.drop(`The ${type} toolset has no counterpart in Muster, and is dropped.`, hint);
}

/** Returns what the toolset adds to the instruction. */
export function addToolset(access: Access, toolset: Field, top: Field, isAgentReadOnly: boolean): string[] {
  const type = toolset.get('type').word() ?? 'untyped';
  const builtins = CAGENT_TOOLSETS.get(type);
  const isReadOnly = saysReadOnly(toolset) || isAgentReadOnly;
  const sizeBefore = access.tools.size + access.servers.size;
  if (type === 'mcp') addMcp(access, toolset, top, isReadOnly);
  else if (!builtins) dropToolset(toolset, type);
  else if (restrict(access, toolset)) {
    const tools = filterTools(builtins, toolset.get('tools'), VOCABULARY);
    grant(
      access,
      toolset,
      `The ${type} toolset gives`,
      tools.filter((tool) => !isReadOnly || READ_ONLY_TOOLS.includes(tool)),
    );
  }
  if (access.tools.size + access.servers.size === sizeBefore) return [];
  toolset.ignore('defer', 'toon');
  // cagent's own advice on its tools would stand at this mark.
  return toolset
    .get('instruction')
    .words()
    .map((text) => text.replaceAll('{ORIGINAL_INSTRUCTIONS}', '').trim());
}

/** `tool`, `mcp:server:tool`, or `server_tool`, which is what cagent calls a tool of a named server. */
function serverTools(glob: string, servers: string[]): string[] {
  if (servers.length === 0) return [];
  const [, server = '', tool] = /^mcp:(?:([^:]*):)?(.*)/.exec(glob) ?? [];
  if (tool !== undefined) return [`${servers.includes(server) ? server : '*'}__${tool}`];
  const prefixed = servers.filter((name) => glob.startsWith(`${name}_`));
  return [`*__${glob}`, ...prefixed.map((name) => `${name}__${glob.slice(name.length + 1)}`)];
}

/** A pattern for tools, then any number of `:argument=pattern`. */
function denyRules(written: string, servers: string[]): string[] {
  const [glob = '', ...conditions] = widenGlob(written).split(/:(?=\w+=)/);
  const onServers = serverTools(glob, servers).map((name) => [name, ...conditions].join(':'));
  // To leave out a condition that our tool cannot test denies more, never less.
  const ours = conditions.flatMap((condition) => {
    const [name = '', pattern] = condition.split(/=(.*)/s);
    return ARGUMENTS.has(name) ? [`${ARGUMENTS.get(name)}=${pattern}`] : [];
  });
  const names = /^(transfer_task|handoff)$/.test(glob) ? ['delegate_to_*'] : toolsMatching(glob, VOCABULARY);
  return [...names.map((name) => [name, ...ours].join(':')), ...onServers];
}

/** Gives what adds the file's deny rules to an agent. Agents with the same servers share one translation. */
export function readPermissions(permissions: Field): (access: Access) => void {
  refuseSelfApproval(permissions.get('allow'));
  permissions
    .get('ask')
    .drop(
      'Muster asks before each call that writes or executes, and never before a read.',
      'To stop a read, move its pattern to `deny`.',
    );
  const rules = permissions.get('deny').rules();
  const translate = (servers: string[]): Set<string> => {
    const shared = noAccess();
    for (const rule of rules) forbid(shared, rule, denyRules(rule.word() ?? '', servers));
    return shared.deny;
  };
  const byServers = new Map<string, Set<string>>();
  return (access) => {
    const servers = [...access.servers.keys()];
    const denied = byServers.get(servers.join()) ?? translate(servers);
    byServers.set(servers.join(), denied);
    for (const rule of denied) access.deny.add(rule);
  };
}
