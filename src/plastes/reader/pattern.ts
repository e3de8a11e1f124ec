import { is, type Word } from './words.ts';

/**
 * Cues are patterns over words, such as `SEND … to DET? _`:
 *
 * - `to` is that word, `SEND` is any word with that label, and `to/with` is either;
 * - `DET?` may be absent, and `…` is any run of words;
 * - `^` and `$` are the start and the end, and `_` is the phrase in question.
 */
export type Pattern = string;

/** Positions in a sentence: `start` is the first word, and `end` is the one after the last. */
export interface Span {
  start: number;
  end: number;
}

/** Whether the words around a phrase fit one of the patterns. */
export function surrounds(words: Word[], span: Span, ...patterns: Pattern[]): boolean {
  return patterns.some((pattern) => {
    const steps = pattern.split(' ');
    const slot = steps.indexOf('_');
    return (
      walk(words, span.end, 1, steps.slice(slot + 1)) !== undefined &&
      walk(words, span.start - 1, -1, steps.slice(0, slot).reverse()) !== undefined
    );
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

/** Cuts at each word that passes the test, and leaves that word out. */
export function splitAt(words: Word[], isCut: (word: Word, index: number) => boolean): Word[][] {
  const parts: Word[][] = [[]];
  words.forEach((word, index) => (isCut(word, index) ? parts.push([]) : parts.at(-1)?.push(word)));
  return parts.filter((part) => part.length > 0);
}

/** The words from the first that passes the test to the last that does. */
export function trimTo(words: Word[], isKept: (word: Word) => boolean): Word[] {
  return words.slice(Math.max(words.findIndex(isKept), 0), words.findLastIndex(isKept) + 1);
}

/** Takes the steps in one direction, and returns the position after the last. */
function walk(words: Word[], at: number, direction: 1 | -1, steps: string[]): number | undefined {
  const [step, ...rest] = steps;
  if (step === undefined) return at;
  if (step === '…') {
    const here = walk(words, at, direction, rest);
    return here ?? (words[at] ? walk(words, at + direction, direction, steps) : undefined);
  }
  const isOptional = step.length > 1 && step.endsWith('?') && !step.endsWith('/?');
  const options = (isOptional ? step.slice(0, -1) : step).split('/');
  const edge = at < 0 ? ['^'] : ['$', 'BREAK'];
  const fits = words[at] ? is(words[at], ...options) : options.some((option) => edge.includes(option));
  const taken = fits ? walk(words, at + direction, direction, rest) : undefined;
  return taken ?? (isOptional ? walk(words, at, direction, rest) : undefined);
}
