// Puts zod's issues into words, each with its likely fix.
import type * as z from 'zod/mini';
import { suggest } from '../../core/suggest.ts';
import { formatPath, type KeyPath, type Problem } from '../source.ts';
import { hintForUnknownKey, meantKey } from './key-hints.ts';
import { NAME_PATTERN } from './parts.ts';

type Issue = z.core.$ZodIssue;

/** A problem, and the types that would have done when the value has another. */
export interface SchemaProblem extends Problem {
  expected?: string[];
}

/** In one map. With more, it is some other kind of file, and each suggestion costs time. */
const MAX_UNKNOWN_KEYS = 50;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined),
    root,
  );
}

function typeNameOf(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'boolean') return String(value);
  return TYPE_NAMES[Array.isArray(value) ? 'array' : typeof value] ?? typeof value;
}

function labelOf(path: KeyPath): string {
  return path.length > 0 ? `\`${formatPath(path)}\`` : 'The file';
}

function typeHint(key: unknown, value: unknown, expected: string[]): string {
  if (key === 'sub_agents' || (typeof key === 'number' && expected.includes('object'))) {
    return 'Write each entry as `- name: …`.';
  }
  if (expected.includes('array') && typeof value === 'string') {
    return key === 'command'
      ? 'Give the program and each argument apart, as in [node, ./tool.js]. No shell reads it.'
      : 'Put it in brackets, as in [a, b].';
  }
  if (expected.includes('array')) return 'Start each entry on a line of its own, with `- `.';
  if (expected.includes('string')) return 'Put the text in quotes, or start it with `|` and indent it below.';
  if (expected.includes('boolean')) return 'Write true or false.';
  if (expected.includes('number') || expected.includes('int')) return 'Write plain digits, as in 20.';
  return 'Write it as `key: value` lines.';
}

function wrongType(path: KeyPath, value: unknown, expected: string[]): SchemaProblem {
  const wanted = [...new Set(expected.map((type) => TYPE_NAMES[type] ?? type))].join(' or ');
  if (value === undefined) {
    return { path, message: `${labelOf(path)} is missing.`, hint: `Add \`${path.at(-1)}:\` with ${wanted}.` };
  }
  return {
    path,
    expected,
    message: `${labelOf(path)} must be ${wanted}, and is ${typeNameOf(value)}.`,
    hint: typeHint(path.at(-1), value, expected),
  };
}

function wrongValue(path: KeyPath, value: unknown, options: z.core.util.Primitive[]): SchemaProblem {
  const allowed = options.filter((option) => option !== undefined);
  const nearest = typeof value === 'string' ? suggest(value, allowed.map(String)) : undefined;
  return {
    path,
    expected: [typeof allowed[0]],
    message: `${labelOf(path)} must be ${allowed.map((option) => `\`${String(option)}\``).join(' or ')}.`,
    hint: nearest ? `Did you mean \`${nearest}\`?` : 'Choose one of these.',
  };
}

function badName(path: KeyPath, value: unknown, rule: string): Problem {
  const mended = String(value).trim().replace(/[^\w-]+/g, '-');
  const hint = /\w/.test(mended) && NAME_PATTERN.test(mended) ? `Try \`${mended}\`.` : 'Give it another value.';
  return { path, message: `${labelOf(path)} ${rule}.`, hint };
}

/** Reports on the alternative that the writer meant: the one of the right type with the fewest faults. */
function explainUnion(branches: Issue[][], path: KeyPath, root: unknown): SchemaProblem[] {
  const value = valueAt(root, path);
  const isMismatch = ({ code, path: below }: Issue): boolean =>
    below.length === 0 && (code === 'invalid_type' || (code === 'invalid_value' && typeof value !== 'string'));
  const [meant] = branches
    .filter((issues) => !issues.some(isMismatch))
    .map((issues) => explainIssues(issues, root, path))
    .sort((a, b) => a.length - b.length);
  const types = branches.flat().flatMap((issue) => (issue.code === 'invalid_type' ? [issue.expected] : []));
  return meant ?? [wrongType(path, value, types)];
}

function explainIssue(issue: Issue, path: KeyPath, root: unknown): SchemaProblem[] {
  const value = valueAt(root, path);
  const label = labelOf(path);
  switch (issue.code) {
    case 'invalid_type':
      return [wrongType(path, value, [issue.expected])];
    case 'invalid_value':
      return [wrongValue(path, value, issue.values)];
    case 'invalid_union':
      return 'options' in issue && issue.options
        ? [wrongValue(path, value, issue.options)]
        : explainUnion(issue.errors, path, root);
    case 'unrecognized_keys':
      return issue.keys.slice(0, MAX_UNKNOWN_KEYS).map((key) => ({
        path: [...path, key],
        atKey: true,
        // `{ api_key:abc }` is one key, and its value must not be shown.
        message: `Unknown key \`${formatPath([...path, key.replace(/[:=].*/s, '…')])}\`.`,
        hint: hintForUnknownKey(key, issue.message.split(' ')),
      }));
    case 'invalid_key':
      return issue.issues.map(({ message }) => ({ ...badName(path, path.at(-1), message), atKey: true }));
    case 'too_small': {
      if (issue.origin === 'array') return [{ path, message: `${label} is empty.`, hint: 'Add an entry.' }];
      const bound = `${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
      return [{ path, message: `${label} must be ${bound}.`, hint: 'Raise it, or leave the key out.' }];
    }
    case 'too_big':
      return [{ path, message: `${label} must be at most ${issue.maximum}.`, hint: 'Lower it.' }];
    default:
      return [badName(path, value, issue.message)];
  }
}

export function explainIssues(issues: Issue[], root: unknown, base: KeyPath = []): SchemaProblem[] {
  const pathOf = (issue: Issue): KeyPath => [...base, ...(issue.path as KeyPath)];
  // `instructions:` is one mistake, so the `instruction` that it leaves missing is not a second.
  const misspelt = new Set(
    issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.slice(0, MAX_UNKNOWN_KEYS).map((key) => formatPath([...pathOf(issue), meantKey(key, issue.message.split(' ')) ?? key]))
        : [],
    ),
  );
  return issues
    .filter((issue) => !misspelt.has(formatPath(pathOf(issue))) || valueAt(root, pathOf(issue)) !== undefined)
    .flatMap((issue) => explainIssue(issue, pathOf(issue), root));
}
