import { has, type Pattern, surrounds } from './pattern.ts';
import { is, isSpecific, type Sentence } from './words.ts';

/** Where a verb tells what the agent is to do, and not what the user does or did. */
const AGENT_VERB: Pattern[] = [
  '^/:/,/please/and/then ADVERB? _', // Summarise…
  'that/which/who/it/to MODAL/BE? ADVERB? _', // an agent that summarises…
  'MODAL be/you? _', // it should summarise…, can you summarise…
  'for/help/me/agent/bot _',
];

/** The user leaves the job open, or points at something that was never said. */
const LEFT_OPEN: Pattern[] = [
  'NOT sure/know/decided yet? what/which/how/where',
  'whatever/whichever/what you think/want/like/feel',
  'whatever/whichever makes/works/seems',
  'you know/decide/choose',
  'what MODAL/do you suggest/recommend',
  'we/i talked/discussed/spoke/mentioned/said/described',
  'same as',
  'like/as last/before/usual/discussed',
  'up to you',
  'surprise me',
];

/** Whether the text says what to do, and to what. */
export function namesJob(sentences: Sentence[]): boolean {
  if (sentences.some((sentence) => has(sentence, ...LEFT_OPEN))) return false;
  return sentences.some(statesWork);
}

export function statesWork(sentence: Sentence): boolean {
  const specific = sentence.filter((word) => isSpecific(word) && !is(word, 'ADVERB'));
  const hasVerb = sentence.some(
    (word, at) =>
      is(word, 'VERB') && isSpecific(word) && surrounds(sentence, { start: at, end: at + 1 }, ...AGENT_VERB),
  );
  if (hasVerb) return specific.length > 1 || has(sentence, 'MESSAGE/PLACE/document/documents');
  // With no telling verb, the things that are named must carry the job: `a haiku generator`.
  const nouns = specific.filter((word) => is(word, 'NOUN', 'QUOTE'));
  return nouns.length > 1 && !has(sentence, '^ i/we BE/run/work/own');
}

/** The request wants messages passed on, whether or not it says to whom. */
export function wantsRouting(sentences: Sentence[]): boolean {
  return sentences.some((sentence) =>
    has(
      sentence,
      'route/routes/router/routing/routed/triage/triages/delegate/delegates/dispatcher',
      'SEND/ROUTING … right/correct/appropriate/relevant/proper/different/best ROLE/place/places/one',
      'SEND … whoever/wherever/accordingly',
      'SEND PRONOUN where/on',
    ),
  );
}
