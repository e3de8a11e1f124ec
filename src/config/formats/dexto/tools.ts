import {
  allowsWorkingFolder,
  addSubAgent,
  blockPaths,
  FILE_TOOLS,
  filterTools,
  forbid,
  grant,
  refuseSelfApproval,
  toolsMatching,
  toVocabulary,
  widenGlob,
  type Access,
} from '../access.ts';
import type { Field } from '../field.ts';
import { toName } from '../names.ts';
import { firstFile } from '../nearby.ts';

export const DEXTO_NAMES = {
  read_file: ['read_file'],
  list_files: ['glob_files'],
  search_files: ['grep_content'],
  write_file: ['write_file'],
  edit_file: ['edit_file'],
  shell: ['bash_exec'],
  fetch_url: ['http_request'],
};
const VOCABULARY = toVocabulary(DEXTO_NAMES);
export const DEXTO_TOOLSETS = new Map([
  ['filesystem-tools', FILE_TOOLS],
  ['process-tools', ['shell']],
  ['builtin-tools', ['fetch_url']],
]);

/** Dexto finds an agent by its id in a registry, whose agents lie side by side. */
export function findDextoAgent(file: string, id: string): string | undefined {
  const places = [id, `${id}/${id}`, `../${id}/${id}`, `../${id}`];
  return firstFile(
    file,
    places.flatMap((place) => [`${place}.yml`, `${place}.yaml`]),
  );
}

function addSpawnable(access: Access, spawner: Field, file: string): void {
  if (spawner.get('allowSpawning').flag() === false) return spawner.skip();
  const allowed = spawner.get('allowedAgents');
  if (!allowed.isSet)
    return spawner.drop(
      'Muster delegates only to agents that the file names.',
      'List them in `allowedAgents`.',
    );
  refuseSelfApproval(spawner.get('autoApproveAgents'));
  for (const item of allowed.items()) {
    const name = item.word() ?? '';
    const agent = findDextoAgent(file, name);
    if (agent) addSubAgent(access, item, { name, agent });
    else
      item.warn(
        `The agent ${name} is not beside this file, so it cannot be called.`,
        `Put ${name}.yml in this file's folder.`,
      );
  }
}

/** Whether the set's own restrictions can be kept here. Those that can, are. */
function restrict(access: Access, set: Field): boolean {
  if (set.get('allowedCommands').rules().length > 0) {
    set.drop('Muster cannot keep the shell to `allowedCommands`, so it is withheld.');
    return false;
  }
  const commands = set.get('blockedCommands');
  forbid(
    access,
    commands,
    commands.ruleTexts().map((command) => `shell:command=*${command}*`),
  );
  for (const blocked of [set.get('blockedPaths'), set.get('blockedExtensions')]) {
    blockPaths(access, blocked, blocked.ruleTexts());
  }
  return allowsWorkingFolder(set.get('allowedPaths'));
}

function addToolset(access: Access, set: Field, file: string): void {
  const type = set.get('type').word();
  if (!type) return set.drop(`${set.label} names no \`type\` of tools, and is dropped.`);
  const builtins = DEXTO_TOOLSETS.get(type);
  if (set.get('enabled').flag() === false) return set.skip();
  if (type === 'agent-spawner') return addSpawnable(access, set, file);
  if (!builtins) return set.drop(`The tool set ${type} has no counterpart in Muster, and is dropped.`);
  if (type === 'builtin-tools' && !set.get('enabledTools').isSet)
    set.warn('Of the builtin-tools, only http_request has a counterpart in Muster.');
  if (restrict(access, set))
    grant(access, set, `The ${type} give`, filterTools(builtins, set.get('enabledTools'), VOCABULARY));
}

export function addTools(access: Access, top: Field, file: string): void {
  for (const set of [...top.get('tools').items(), ...top.get('customTools').items()])
    addToolset(access, set, file);
  const internal = top.get('internalTools');
  if (internal.isSet)
    grant(
      access,
      internal,
      'The internal tools give',
      filterTools(Object.keys(DEXTO_NAMES), internal, VOCABULARY),
    );
}

/** `tool`, `custom--tool`, `mcp--server--tool`, or `…--bash_exec--command`. */
function denyRules(written: string): string[] {
  const [head = '', command] = widenGlob(written).split(/(?<=bash_exec)--(.*)/s);
  if (command) return [`shell:command=${command}`];
  const parts = head.split('--');
  const tool = parts.at(-1) ?? '';
  if (parts[0] === 'mcp') return [`${parts.length > 2 ? toName(parts[1] ?? '', '*') : '*'}__${tool}`];
  if (tool === 'spawn_agent') return ['delegate_to_*'];
  const isBuiltin = parts[0] === 'internal' || parts[0] === 'custom';
  return [...toolsMatching(tool, VOCABULARY), ...(isBuiltin ? [] : [`*__${tool}`])];
}

export function applyPermissions(access: Access, permissions: Field): void {
  const mode = permissions.get('mode');
  if (mode.word() === 'auto-approve') refuseSelfApproval(mode);
  if (mode.word() === 'auto-deny') forbid(access, mode, ['*']);
  permissions.ignore('timeout', 'allowedToolsStorage');
  const policies = permissions.get('toolPolicies').policy();
  if (policies.get('alwaysAllow').items().length > 0) refuseSelfApproval(policies.get('alwaysAllow'));
  for (const rule of policies.get('alwaysDeny').rules()) {
    const written = rule.word() ?? '';
    // A server that runs another Dexto agent is a sub-agent here.
    const delegates = access.subAgents.filter(({ name }) => written.startsWith(`mcp--${name}--`));
    forbid(access, rule, [...denyRules(written), ...delegates.map(({ name }) => `delegate_to_${name}`)]);
  }
}
