import { findActions } from './actions.ts';
import { has, type Pattern } from './pattern.ts';
import { is, isSpecific, type Sentence } from './words.ts';

const PASSES_ON: Pattern[] = [
  'router/triage/triages/delegate/delegates',
  'route/routes DET/PRONOUN/EACH? OPEN? MESSAGE/PRONOUN/to',
  'SEND/ROUTING … to/between/among DET/that? GENERIC/VALUE? ROLE/people/person/place/whoever',
];

/** The sentence asks for work on a text or with a tool, and says on what. Or it gives the agent a part. */
export function statesJob(sentence: Sentence): boolean {
  if (has(sentence, '^ you BE a/an', 'act/acts as a/an', '^ JUDGE … as')) return sentence.some(isSpecific);
  // `Summarise emails` is a job, though `emails` alone says little.
  const things = sentence.filter((word) => isSpecific(word) || is(word, 'MESSAGE'));
  return findActions(sentence).some(
    ({ verb, reach }) => (is(verb, 'COMPOSE') || reach === 'outside') && things.some((word) => word !== verb),
  );
}

/** The sentence names enough things to be a job, and is not about the user. */
export function suggestsJob(sentence: Sentence): boolean {
  const things = sentence.filter((word) => isSpecific(word) && is(word, 'NOUN', 'VERB', 'QUOTE'));
  return things.length > 2 && !has(sentence, '^ i/we BE/run/have', '^ our/my', 'BE OPEN , OPEN');
}

/** The request wants messages passed on, whether or not it says to whom. */
export function wantsRouting(sentences: Sentence[]): boolean {
  return sentences.some((sentence) => has(sentence, ...PASSES_ON));
}
