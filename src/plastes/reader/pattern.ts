import type { Word } from './words.ts';

/**
 * A pattern over words, such as `SEND … to DET? _`. `to` is that word, `SEND` is any word with that label, and
 * `to/with` is either. `DET?` may be absent, `…` is a run of any words, `^` and `$` are the start and the end,
 * and `_` is the span in question.
 */
export type Pattern = string;

/** Positions in a sentence: `start` is the first word, and `end` is the one after the last. */
export interface Span {
  start: number;
  end: number;
}

/** The most words that `…` passes over. It keeps a long request from taking long. */
const MAX_GAP = 40;
const START = new Set(['^']);
const END = new Set(['$', 'BREAK']);

/** Whether the words around a span, or around the word at a position, fit one of the patterns. */
export function surrounds(words: Word[], at: Span | number, ...patterns: Pattern[]): boolean {
  const { start, end } = typeof at === 'number' ? { start: at, end: at + 1 } : at;
  return patterns.some((pattern) => {
    const [before = [], after = []] = pattern.split(/\b_\b/).map((side) => side.match(/\S+/g) ?? []);
    const ends = [walk(words, end, 1, after), walk(words, start - 1, -1, before.reverse())];
    return !ends.includes(undefined);
  });
}

/** The first place where one of the patterns fits. */
export function find(words: Word[], ...patterns: Pattern[]): Span | undefined {
  const alternatives = patterns.map((pattern) => pattern.split(' '));
  for (let start = -1; start < words.length; start++) {
    for (const steps of alternatives) {
      const end = walk(words, start, 1, steps);
      if (end !== undefined) return { start: Math.max(start, 0), end: Math.min(end, words.length) };
    }
  }
  return undefined;
}

export function has(words: Word[], ...patterns: Pattern[]): boolean {
  return find(words, ...patterns) !== undefined;
}

/** Cuts at each word with one of the labels, and leaves that word out. */
export function splitAt(words: Word[], ...cuts: string[]): Word[][] {
  const parts: Word[][] = [[]];
  for (const word of words) {
    if (cuts.some((label) => word.labels.has(label))) parts.push([]);
    else parts.at(-1)?.push(word);
  }
  return parts.filter((part) => part.length > 0);
}

/** The words from the first that passes the test to the last that does. */
export function trimTo(words: Word[], isKept: (word: Word) => boolean): Word[] {
  return words.slice(Math.max(words.findIndex(isKept), 0), words.findLastIndex(isKept) + 1);
}

/** Takes the steps in one direction, and returns the position after the last. */
function walk(words: Word[], at: number, direction: 1 | -1, [step, ...rest]: string[]): number | undefined {
  if (step === undefined) return at;
  if (step === '…') {
    for (let skip = 0; skip <= MAX_GAP; skip++) {
      const end = walk(words, at + skip * direction, direction, rest);
      if (end !== undefined || !words[at + skip * direction]) return end;
    }
    return undefined;
  }
  const isOptional = /[^/]\?$/.test(step);
  const labels = words[at]?.labels ?? (at < 0 ? START : END);
  const fits = (isOptional ? step.slice(0, -1) : step).split('/').some((option) => labels.has(option));
  const taken = fits ? walk(words, at + direction, direction, rest) : undefined;
  return taken ?? (isOptional ? walk(words, at, direction, rest) : undefined);
}
