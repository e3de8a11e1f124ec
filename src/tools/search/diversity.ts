import { actionOf, isAction } from './actions.ts';
import { bestFirst, type WordRanker } from './word-rank.ts';

interface Term {
  word: string;
  scores: Float64Array;
  weight: number;
}

/** Each result that has a word moves that word's weight this far towards the least weight. */
const REPEAT_STEP = 0.3;
const LEAST_WEIGHT = 0.5;
const DIVERSIFIED = 100;

/** The mean weight of the words that a tool matches, each by how much it adds to the tool's score. */
function novelty(index: number, matched: Term[], terms: Term[]): number {
  if (matched.length === 0) return Math.min(1, ...terms.map(({ weight }) => weight));
  let weighted = 0;
  let total = 0;
  for (const { scores, weight } of matched) {
    weighted += (scores[index] ?? 0) * weight;
    total += scores[index] ?? 0;
  }
  return weighted / total;
}

/** Ten variants of one tool would crowd out the rest, so a word counts for less each time that a result has it. */
export function diversified(scores: Float64Array, words: string[], rank: WordRanker): Float64Array {
  const terms = [...new Set(words)]
    .filter((word) => !actionOf(word))
    .map((word) => ({ word, scores: rank([word]), weight: 1 }));
  const waiting = bestFirst(scores)
    .slice(0, DIVERSIFIED)
    .map((index) => ({ index, matched: terms.filter((term) => term.scores[index]) }));

  const result = scores.map((score) => score * LEAST_WEIGHT);
  while (waiting.length > 0) {
    const values = waiting.map(({ index, matched }) => (scores[index] ?? 0) * novelty(index, matched, terms));
    const best = Math.max(...values);
    for (const { index, matched } of waiting.splice(values.indexOf(best), 1)) {
      result[index] = best;
      for (const term of matched)
        if (!isAction(term.word)) term.weight -= (term.weight - LEAST_WEIGHT) * REPEAT_STEP;
    }
  }
  return result;
}
