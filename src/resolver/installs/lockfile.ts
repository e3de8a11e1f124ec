// One agent a line, sorted: git merges it well, any conflict leaves whole lines, and `which` needs no YAML parser.
import { isAbsolute, join, relative, resolve } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { asText, isObject, tryParseJson } from '../../core/json.ts';
import { compareText } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside } from '../../system/files.ts';
import { readTextFile } from '../../system/text-file.ts';
import { isFile } from '../folders.ts';
import { isHash, type Origin } from '../packages/manifest.ts';
import { isAgentName } from '../names/reference.ts';
import { FORMAT, refuseNewerFormat } from '../stored-format.ts';

export interface Pin extends Origin {
  version: string;
  /** What `update` may choose from. */
  range: string;
  hash: string;
  /** The versions of the named sub-agents that are packed inside, and so covered by the hash. */
  sub_agents?: Record<string, string>;
}

export type Pins = Map<string, Pin>;

const PROBLEMS = {
  marker: 'holds merge conflict markers',
  repeated: 'pins an agent twice',
  unreadable: 'has a line that is not a pin',
};

type ProblemKind = keyof typeof PROBLEMS;

export interface ParsedLockfile {
  /** In the file's order. After a merge, a name may come twice. */
  entries: [string, Pin][];
  problems: { line: number; excerpt: string; kind: ProblemKind }[];
}

export const LOCKFILE = 'muster.lock';

const MAX_LOCKFILE_BYTES = 16 * 1024 * 1024;
const HEADER = `# Written by \`muster install\`. Commit it.\nformat: ${FORMAT}\nagents:\n`;

function isPin(value: unknown): value is Pin {
  if (!isObject(value) || !isHash(value.hash) || !/^\d+\.\d+\.\d+(-[\w.-]+)?$/.test(asText(value.version)))
    return false;
  return [value.version, value.range, value.registry, value.address].every(
    (field) => typeof field === 'string',
  );
}

/** With `only`, other agents' lines are passed over unread, so that one look-up costs the same in a long file. */
export function parseLockfile(text: string, only?: string): ParsedLockfile {
  const { entries, problems }: ParsedLockfile = { entries: [], problems: [] };
  const seen = new Set<string>();
  let inCommonAncestor = false;
  for (const [index, excerpt] of text.split('\n').entries()) {
    if (only !== undefined && excerpt.startsWith('  "') && !excerpt.startsWith(only, 3)) continue;
    const complain = (kind: ProblemKind): void => void problems.push({ line: index + 1, excerpt, kind });
    const format = /^format: *(\d+)\s*$/.exec(excerpt)?.[1];
    if (format) {
      refuseNewerFormat(Number(format), LOCKFILE);
    } else if (/^([<|=>])\1{6}/.test(excerpt)) {
      inCommonAncestor = excerpt.startsWith('|');
      complain('marker');
    } else if (!inCommonAncestor && !/^\s*(#.*|agents:\s*|---\s*)?$/.test(excerpt)) {
      const [, name = '', json = ''] = /^ +"([^"]+)": (.*)$/s.exec(excerpt) ?? [];
      const pin = tryParseJson(json);
      if (seen.has(name)) complain('repeated');
      if (isAgentName(name) && isPin(pin)) {
        entries.push([name, pin]);
        seen.add(name);
      } else {
        complain('unreadable');
      }
    }
  }
  return { entries, problems };
}

export function formatLockfile(pins: Pins): string {
  const lines = [...pins]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, { version, range, registry, address, hash, sub_agents }]) => {
      return `  "${name}": ${JSON.stringify({ version, range, registry, address, hash, sub_agents })}\n`;
    });
  return HEADER + lines.join('');
}

export function lockfileOf({ project }: Workspace): string {
  return join(project, LOCKFILE);
}

export function readLockfile(workspace: Workspace, only?: string): ParsedLockfile {
  const file = lockfileOf(workspace);
  return parseLockfile(isFile(file) ? readTextFile(file, MAX_LOCKFILE_BYTES) : '', only);
}

function soundPins(workspace: Workspace, { entries, problems }: ParsedLockfile): Pins {
  const problem = problems.find(({ kind }) => kind === 'marker') ?? problems[0];
  if (!problem) return new Map(entries);
  throw new MusterError('lockfile_invalid', `${LOCKFILE} ${PROBLEMS[problem.kind]}.`, {
    place: { file: lockfileOf(workspace), line: problem.line, column: 1, excerpt: problem.excerpt },
    hint: 'Run `muster install --repair`. It keeps the pins of both sides, and the later version where they differ.',
  });
}

export function readPins(workspace: Workspace): Pins {
  return soundPins(workspace, readLockfile(workspace));
}

export function readPin(workspace: Workspace, name: string): Pin | undefined {
  return soundPins(workspace, readLockfile(workspace, name)).get(name);
}

/** A registry inside the project is written as a relative path, which holds in every clone. */
export function portableAddress({ project }: Workspace, address: string): string {
  if (!isAbsolute(address) || !isInside(project, address)) return address;
  return `./${relative(project, address).replaceAll('\\', '/')}`;
}

export function originOfPin({ project }: Workspace, { registry, address }: Pin): Origin {
  return { registry, address: address.startsWith('./') ? resolve(project, address) : address };
}
