import { has, type Pattern, surrounds } from './pattern.ts';
import { is, isSpecific, type Sentence, type Word } from './words.ts';

/** Where a verb tells what the agent is to do, and not what the user does or did. */
const AGENT_VERB: Pattern[] = [
  '^/:/,/DIVIDER/please/pls/and/then ADVERB/just? _', // Summarise…
  'that/which/who/it MODAL/BE? ADVERB/just? _', // an agent that summarises…
  'it/agent/bot/assistant/something/tool/you/is/job to _', // something to summarise…
  'it/you/agent/bot/OPEN MODAL be? _', // it should summarise…
  'MODAL you please? _',
  'for/help/agent/bot me/us? to? _',
];

/** The user leaves the job open, or points at something that was never said. */
const LEFT_OPEN: Pattern[] = [
  'NOT really? sure/know/decided yet/exactly? what/which/where',
  'whatever/whichever/what you think/want/like/feel',
  'whatever/whichever makes/works/seems/is/needs',
  'you know/decide/choose/figure',
  'what MODAL/do you',
  'we/i talked/discussed/spoke/mentioned/said/described',
  'same as/thing',
  'like/as last/before/usual/discussed',
  'the usual',
  'up to you',
  'surprise me',
  'details/explain/you later',
];

export interface Job {
  sentence: Sentence;
  /** A verb says what is to be done. Without one, the job is a guess from the things named. */
  isPlain: boolean;
}

/** The sentence that best says what to do, and to what. */
export function findJob(sentences: Sentence[]): Job | undefined {
  const plain = sentences.find((sentence) => asksFor(sentence, (word) => is(word, 'COMPOSE')));
  if (plain) return { sentence: plain, isPlain: true };
  if (sentences.some((sentence) => has(sentence, ...LEFT_OPEN))) return undefined;
  const active = sentences.find(
    (sentence) =>
      asksFor(sentence, (word) => is(word, 'VERB') && isSpecific(word)) ||
      has(sentence, 'FETCH/ADD/CHANGE/REMOVE … APP/ADDRESS'),
  );
  if (active) return { sentence: active, isPlain: true };
  const likely = sentences.find(namesThings);
  return likely && { sentence: likely, isPlain: false };
}

/** The request wants messages passed on, whether or not it says to whom. */
export function wantsRouting(sentences: Sentence[]): boolean {
  return sentences.some((sentence) =>
    has(
      sentence,
      'router/routing/routed/triage/triages/delegate/delegates/dispatcher/switchboard',
      'route/routes DET/PRONOUN/all/each/every? OPEN? MESSAGE/PRONOUN/to',
      'SEND/ROUTING … right/correct/appropriate/relevant/proper/different/best/various ROLE/place/places/one/ones',
      'SEND/ROUTING … whoever/wherever/accordingly',
      'SEND/ROUTING … between/among/across DET? VALUE? ROLE',
      'SEND PRONOUN where/on/along',
    ),
  );
}

/** A verb of the given kind is asked of the agent, and there is something for it to work on. */
function asksFor(sentence: Sentence, isVerb: (word: Word) => boolean): boolean {
  return sentence.some(
    (word, at) =>
      isVerb(word) &&
      surrounds(sentence, { start: at, end: at + 1 }, ...AGENT_VERB) &&
      sentence.some((other) => other !== word && isObject(other, word)),
  );
}

function isObject(word: Word, verb: Word): boolean {
  if (is(word, 'ADVERB', 'thing', 'things', 'stuff')) return false;
  // `Summarise emails` is a job, though `emails` alone says little.
  return isSpecific(word) || (is(verb, 'COMPOSE') && is(word, 'MESSAGE', 'document', 'documents', 'files'));
}

/** `A haiku generator`, `flashcards from my notes`; but not `We are a firm of plumbers`. */
function namesThings(sentence: Sentence): boolean {
  const things = sentence.filter((word) => isSpecific(word) && !is(word, 'ADVERB', 'ADJECTIVE', 'VALUE', 'DATE'));
  if (has(sentence, 'COMPOSE') || has(sentence, 'OPEN tutor/coach')) return things.length > 1;
  if (has(sentence, 'i/we BE/run/work/own/sell', '^ my/our OPEN OPEN? BE/says/said/wants/told')) return false;
  return things.length > 2 || (things.length === 2 && /(?:er|or)$/.test(things.at(-1)?.text ?? ''));
}
