const FILLERS = new Set(
  'a an the of in on at to for from by with and or is are was were be been being has have had it its this that as due'.split(
    ' ',
  ),
);
const NEGATIONS = new Set(['no', 'not', 'never', 'without', 'cannot']);

/** A label reduced to what it claims. */
export interface Wording {
  /** Stems, sorted, each once. */
  words: string[];
  negated: boolean;
}

export function wordingOf(label: string, stem: (word: string) => string): Wording {
  const all =
    label
      .toLowerCase()
      .replace(/n['’]t\b/g, ' not')
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const stems = all.filter((word) => !FILLERS.has(word) && !NEGATIONS.has(word)).map((word) => stem(word));
  return {
    words: stems.length > 0 ? [...new Set(stems)].sort() : [label],
    negated: all.some((word) => NEGATIONS.has(word)),
  };
}

/** The share of their words that two labels have in common. */
export function likeness(a: Wording, b: Wording): number {
  const shared = a.words.filter((word) => b.words.includes(word)).length;
  return shared / (a.words.length + b.words.length - shared);
}
