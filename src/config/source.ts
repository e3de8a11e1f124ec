import type { Diagnostic, Place } from '../core/diagnostic.ts';
import { excerptOf } from './excerpt.ts';

/** The way from the top of a file to one value. */
export type KeyPath = (string | number)[];

/** A remark about a value, before it is given a place. */
export interface Problem {
  path: KeyPath;
  message: string;
  hint?: string;
  /** Default: `error`. */
  severity?: Diagnostic['severity'];
  /** Point at the key instead of its value. */
  atKey?: boolean;
}

/** A file's text, with `\n` line ends, and the means to name places in it. */
export interface Source {
  file: string;
  text: string;
  placeAt(offset: number): Place;
}

function lineIndexAt(starts: number[], offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function createSource(raw: string, file: string): Source {
  const text = raw.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
  // Lines are found only as far as they are asked for, and a sound file is asked for none.
  const starts = [0];
  const excerpts = new Map<number, string | undefined>();
  const lineAt = (index: number): string => text.slice(starts[index] ?? 0, (starts[index + 1] ?? 1) - 1);
  return {
    file,
    text,
    placeAt(offset) {
      for (let last = starts.at(-1) ?? 0; last <= Math.min(offset, text.length); starts.push(last)) {
        last = text.indexOf('\n', last) + 1 || text.length + 1;
      }
      const index = lineIndexAt(starts, offset);
      if (!excerpts.has(index))
        excerpts.set(index, excerptOf(lineAt(index), index > 0 ? lineAt(index - 1) : ''));
      return {
        file,
        line: index + 1,
        column: offset - (starts[index] ?? 0) + 1,
        excerpt: excerpts.get(index),
      };
    },
  };
}

export function inFileOrder(diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
}

/** A path as people write it: `sub_agents[0].when`. */
export function formatPath(path: KeyPath): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : index === 0 ? part : `.${part}`))
    .join('');
}
