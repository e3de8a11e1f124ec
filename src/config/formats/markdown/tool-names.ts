// Claude Code's names and Copilot's are one vocabulary here, because files often mix them.
import { isObject } from '../../../core/json.ts';
import { toVocabulary } from '../access.ts';
import type { Field } from '../field.ts';

/** In lower case. An editor's `group/tool` is looked up by its last part. */
const VOCABULARY = toVocabulary({
  read_file: ['read', 'view', 'readfile', 'read_file', 'notebookread', 'codebase'],
  list_files: ['glob', 'ls', 'search', 'codebase', 'filesearch', 'file_search', 'listdirectory', 'list_dir'],
  search_files: ['grep', 'search', 'codebase', 'textsearch', 'grep_search', 'semantic_search', 'usages'],
  write_file: ['write', 'editfiles', 'createfile', 'create_file'],
  edit_file: ['edit', 'multiedit', 'editfiles', 'replace_string_in_file'],
  shell: [
    'bash',
    'shell',
    'powershell',
    'execute',
    'runcommands',
    'runinterminal',
    'run_in_terminal',
    'terminal',
    'terminalcommand',
  ],
  fetch_url: ['webfetch', 'web', 'fetch', 'fetch_webpage'],
});
const EDITOR_GROUPS = ['read', 'search', 'edit', 'execute', 'web', 'runcommands', 'agent'];
const DELEGATION = ['agent', 'task', 'runsubagent', 'custom-agent'];

/** One entry of a list of tools, such as `Bash(git diff:*)`. */
export interface ToolEntry {
  at: Field;
  written: string;
  name: string;
  /** What stands in its brackets. */
  scope?: string;
}

function lookupKey(name: string): string {
  const [group = '', tool] = name.toLowerCase().split('/');
  if (tool === undefined) return group;
  if (!EDITOR_GROUPS.includes(group)) return name;
  return tool === '*' ? group : tool;
}

export function builtinsFor(name: string, format: 'claude' | 'copilot'): string[] {
  const key = lookupKey(name);
  // Copilot's `edit` also creates files. Claude Code's `Edit` does not.
  if (key === 'edit' && format === 'copilot') return ['write_file', 'edit_file'];
  return VOCABULARY.get(key) ?? [];
}

export function isDelegation(name: string): boolean {
  return DELEGATION.includes(lookupKey(name));
}

/** Splits at commas and line ends, but not inside brackets. Recovered text may still hold YAML's marks. */
function splitList(text: string): string[] {
  const pieces = text.replace(/(^|\s)#.*/g, '').match(/[^,\n(]+(\([^)\n]*\)?)?/g) ?? [];
  return pieces
    .map((piece) => piece.replace(/^[\s["'“‘-]+/, '').replace(/(?<![\s\]"'”’])[\s\]"'”’]+$/, ''))
    .flatMap((piece) => (/^[A-Z]\w+( [A-Z]\w+)+$/.test(piece) ? piece.split(' ') : piece))
    .filter(Boolean);
}

export function readToolEntries(field: Field): ToolEntry[] {
  const written = isObject(field.value)
    ? field.entries().flatMap(([name, at]) => (at.flag() ? [{ at, text: name }] : []))
    : field.items().map((at) => ({ at, text: at.word() ?? '' }));
  return written.flatMap(({ at, text }) =>
    splitList(text).map((entry) => {
      const [name = '', scope] = entry.split(/\((.*)/s, 2);
      return { at, written: entry, name: name.trim(), scope: scope?.replace(/\)$/, '').trim() };
    }),
  );
}

/** The server and the tool that an entry names. A slash means a server only when that server is declared. */
export function serverToolOf(name: string, declared: string[]): { server: string; tool: string } | undefined {
  for (const server of declared) {
    const prefix = [`mcp__${server}`, server].find(
      (start) => name === start || name.startsWith(`${start}/`) || name.startsWith(`${start}__`),
    );
    if (prefix !== undefined)
      return { server, tool: name.slice(prefix.length).replace(/^(\/|__)/, '') || '*' };
  }
  return undefined;
}
