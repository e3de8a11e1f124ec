import type { Diagnostic, Place } from '../core/diagnostic.ts';
import { createExcerpts } from './excerpt.ts';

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

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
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
  // A sound file is never asked for a place, so it does not pay for these.
  let starts: number[] | undefined;
  let excerptOf: ((lineIndex: number) => string | undefined) | undefined;
  return {
    file,
    text,
    placeAt(offset) {
      starts ??= lineStartsOf(text);
      excerptOf ??= createExcerpts(text);
      const index = lineIndexAt(starts, offset);
      return { file, line: index + 1, column: offset - (starts[index] ?? 0) + 1, excerpt: excerptOf(index) };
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
