// Turns what a person types, such as a command line or a header, into the settings of a library entry.
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside, statIfPresent } from '../../system/files.ts';
import { holdsSecret } from '../calling/settings.ts';

const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'])+|(["']).*/gs;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'/gs;
const SHELL_OPERATOR = /^(\|\|?|&&?|;|\d?>>?|<)$/;

/** Splits at spaces, except within quotes. A backslash escapes only a double quote, so Windows paths are safe. */
export function splitCommandLine(line: string): string[] {
  const matches = [...line.matchAll(WORD)];
  const words = matches.map(([word]) => word);
  if (words.length === 0 || matches.some(([, unclosed]) => unclosed)) {
    throw new MusterError('usage', 'The command line is empty, or has a quote that is not closed.', {
      hint: 'Write a program and its arguments, such as: node ./server.js',
    });
  }
  const operator = words.find((word) => SHELL_OPERATOR.test(word));
  if (operator) {
    throw new MusterError('usage', `A tool's command runs with no shell, so "${operator}" would not work.`, {
      hint: 'Put the pipeline in a script, and name that.',
    });
  }
  return words.map((word) =>
    word.replace(
      QUOTED,
      (_, double?: string, single = '') => double?.replaceAll('\\"', '"') ?? String(single),
    ),
  );
}

/** A path typed in the working folder, as the library must spell it. Any other word stays as it is. */
export function forLibrary(word: string, { cwd }: Workspace, library: string): string {
  const folder = dirname(library);
  const path = resolve(cwd, word);
  if (folder === cwd || isAbsolute(word) || !/[./\\]/.test(word) || !statIfPresent(path)) return word;
  return isInside(folder, path) ? `./${relative(folder, path).replaceAll(sep, '/')}` : path;
}

/** From `Name: value`. */
export function parseHeaders(lines: string[] | undefined): Record<string, string> | undefined {
  const entries = lines?.map((line) => {
    const [, name, value = ''] = /^\s*([\w-]+)\s*:\s*(?!\s)(.*)$/.exec(line) ?? [];
    if (name) return [name, value] as const;
    throw new MusterError('usage', 'A header has no name.', {
      hint: "Write it as 'Authorization: Bearer ${TOKEN}'.",
    });
  });
  return entries && Object.fromEntries(entries);
}

/** From `NAME=value`, or from `NAME` alone, which passes the variable on. */
export function parseVariables(lines: string[] | undefined): Record<string, string> | undefined {
  const entries = lines?.map((line) => {
    const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(line) ?? [];
    if (name) return [name, value ?? `\${${name}}`] as const;
    throw new MusterError('usage', 'A variable has no valid name.', { hint: 'Write NAME or NAME=value.' });
  });
  return entries && Object.fromEntries(entries);
}

export function refuseSecrets(settings: object): void {
  if (!holdsSecret(settings)) return;
  throw new MusterError('usage', 'That would write a secret into the tool library.', {
    hint: "Name a variable in its place, such as ${TOKEN}. Put it in single quotes so that your shell leaves it alone: --header 'Authorization: Bearer ${TOKEN}', or --env TOKEN.",
  });
}
