import type { Word } from './words.ts';

/**
 * Cues are patterns over words, such as `SEND … to DET? _`:
 *
 * - `to` is that word, `SEND` is any word with that label, and `to/with` is either;
 * - `DET?` may be absent, and `…` is a run of any words;
 * - `^` and `$` are the start and the end, and `_` is the phrase in question.
 */
export type Pattern = string;

/** Positions in a sentence: `start` is the first word, and `end` is the one after the last. */
export interface Span {
  start: number;
  end: number;
}

interface Step {
  options: string[];
  isOptional: boolean;
  isGap: boolean;
}

/** The most words that `…` passes over. It keeps a long request from taking long. */
const MAX_GAP = 60;
const START = new Set(['^']);
const END = new Set(['$', 'BREAK']);
const parsed = new Map<Pattern, Step[]>();

/** Whether the words around a phrase fit one of the patterns. */
export function surrounds(words: Word[], span: Span, ...patterns: Pattern[]): boolean {
  return patterns.some((pattern) => {
    const steps = parse(pattern);
    const slot = steps.findIndex(({ options }) => options[0] === '_');
    return (
      walk(words, span.end, 1, steps, slot + 1) !== undefined &&
      walk(words, span.start - 1, -1, steps.slice(0, slot).reverse()) !== undefined
    );
  });
}

/** The first place where one of the patterns fits. */
export function find(words: Word[], ...patterns: Pattern[]): Span | undefined {
  const alternatives = patterns.map(parse);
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
function walk(words: Word[], at: number, direction: 1 | -1, steps: Step[], index = 0): number | undefined {
  const step = steps[index];
  if (step === undefined) return at;
  if (step.isGap) {
    for (let skip = 0; skip <= MAX_GAP; skip++) {
      const end = walk(words, at + skip * direction, direction, steps, index + 1);
      if (end !== undefined || !words[at + skip * direction]) return end;
    }
    return undefined;
  }
  const labels = words[at]?.labels ?? (at < 0 ? START : END);
  const fits = step.options.some((option) => labels.has(option));
  const taken = fits ? walk(words, at + direction, direction, steps, index + 1) : undefined;
  return taken ?? (step.isOptional ? walk(words, at, direction, steps, index + 1) : undefined);
}

function parse(pattern: Pattern): Step[] {
  let steps = parsed.get(pattern);
  if (!steps) {
    steps = (pattern.match(/\S+/g) ?? []).map((step) => {
      const isOptional = /[^/]\?$/.test(step);
      return { options: (isOptional ? step.slice(0, -1) : step).split('/'), isOptional, isGap: step === '…' };
    });
    parsed.set(pattern, steps);
  }
  return steps;
}
