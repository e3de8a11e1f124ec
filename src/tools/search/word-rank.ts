// Ranks any texts by their words, with BM25. It knows nothing of tools.
import { stemmer } from 'stemmer';

/** A score for each text, in the order in which they were indexed. It is 0 for one that shares no word. */
export type WordRanker = (words: string[]) => Float64Array;

/** The usual constants: how soon a repeated word stops counting, and how much a text's length matters. */
const K1 = 1.2;
const B = 0.75;

const STOP_WORDS = new Set(
  `a an and any are as at be been but by can for from has have i if in into is it its me my of on or our so that the
   their them then there these they this those to was we were what when which who will with you your`.split(
    /\s+/,
  ),
);
/** Scripts that are written without spaces are matched a character at a time. */
const WORD = /[\u3040-\u30ff\u3400-\u9fff]|[^\P{L}\u3040-\u30ff\u3400-\u9fff]+|\p{N}+/gu;
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

function stemsOf(word: string): string[] {
  const pieces = word.split(CASE_CHANGE);
  // "GitHub" is found as "github" too, and "getUser" as "user".
  return (pieces.length > 1 ? [word, ...pieces] : pieces)
    .map((piece) =>
      piece
        .toLowerCase()
        .normalize('NFD')
        .replace(/[\u0300-\u036f]/g, ''),
    )
    .filter((piece) => !STOP_WORDS.has(piece))
    .map(stemmer);
}

/** The stems of a text's words, without the commonest. `known` saves work across many texts. */
export function wordsOf(text: string, known = new Map<string, string[]>()): string[] {
  const words: string[] = [];
  for (const word of text.normalize('NFKC').match(WORD) ?? []) {
    let stems = known.get(word);
    if (!stems) known.set(word, (stems = stemsOf(word)));
    for (const stem of stems) words.push(stem);
  }
  return words;
}

/** Texts and queries are both given as their words, from `wordsOf`. */
export function createWordRanker(texts: string[][]): WordRanker {
  const occurrences = new Map<string, number[]>();
  let totalLength = 0;
  for (const [index, words] of texts.entries()) {
    totalLength += words.length;
    for (const word of words) {
      const places = occurrences.get(word);
      if (places) places.push(index);
      else occurrences.set(word, [index]);
    }
  }

  return (words) => {
    const scores = new Float64Array(texts.length);
    for (const word of new Set(words)) {
      const counts = new Map<number, number>();
      for (const index of occurrences.get(word) ?? []) counts.set(index, (counts.get(index) ?? 0) + 1);
      const rarity = Math.log(1 + (texts.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [index, count] of counts) {
        const length = ((texts[index]?.length ?? 0) * texts.length) / totalLength;
        scores[index] =
          (scores[index] ?? 0) + (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + B * length));
      }
    }
    return scores;
  };
}

/** The indexes of the scores above 0, best first. A tie goes to the earlier. */
export function bestFirst(scores: Float64Array): number[] {
  return [...scores.keys()]
    .filter((index) => (scores[index] ?? 0) > 0)
    .sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
}
