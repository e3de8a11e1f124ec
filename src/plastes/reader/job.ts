import type { Embed } from '../../core/model.ts';
import { measureConcreteness } from './concreteness.ts';
import { has, type Pattern, surrounds } from './pattern.ts';
import { is, isSpecific, type Sentence, textOf, type Word } from './words.ts';

/** Where a verb tells what the agent is to do, and not what the user does or did. */
const AGENT_VERB: Pattern[] = [
  '^/:/,/DIVIDER/please/pls/and/then ADVERB/just? _', // Summarise…
  'that/which/who/it MODAL/BE? ADVERB/just? _', // an agent that summarises…
  'it/agent/bot/assistant/something/tool/you/is/job to _', // something to summarise…
  'it/you/agent/bot/OPEN MODAL be? _', // it should summarise…
  'help/helps/agent/bot me/us? to? _',
];

/** The user leaves the job open, or points at something that was never said. */
const LEFT_OPEN: Pattern[] = [
  'NOT really? sure/know/decided yet/exactly? what/which/where',
  'whatever/whichever you/makes/works/seems',
  'you know/decide/choose/figure',
  'what MODAL/do you',
  'we/i talked/discussed/spoke/mentioned/said/described',
  'same as/thing/for/again',
  'like/as last/before/usual/discussed',
  'the usual',
  'see below/above/attached',
  'your/my earlier/last/previous message/email/suggestion/answer',
  'tbc/tbd/todo/tba BREAK',
  'do/does the thing',
  'the thing/one OPEN/PRONOUN asked/wanted/described/mentioned',
];

export interface Job {
  sentence: Sentence;
  /** A verb says what is to be done. Without one, the job is a guess from the things named. */
  isPlain: boolean;
  /** It only just reads as a job. */
  isFaint: boolean;
}

/** How concrete a request must read, by how much its grammar has shown. */
const NEEDED = { team: -0.18, composing: -0.12, things: -0.05, nothing: 0.01 };
const SURE = 0;

/** The sentence that best says what to do, and to what. Grammar finds it, and meaning gives a second opinion. */
export async function findJob(sentences: Sentence[], embed: Embed | undefined): Promise<Job | undefined> {
  const isLeftOpen = sentences.some((sentence) => has(sentence, ...LEFT_OPEN));
  const plain = sentences.find(composes) ?? (isLeftOpen ? undefined : sentences.find(acts));
  const found = plain ?? sentences.find(namesThings);
  if (isLeftOpen && !plain) return undefined;
  const sentence = found ?? sentences.find((words) => words.filter(isSpecific).length > 2);
  if (!sentence) return undefined;
  const needed = NEEDED[composes(sentence) ? 'composing' : found ? 'things' : 'nothing'];
  const concreteness = embed ? await measureConcreteness(textOf(sentences.flat()), embed) : 0;
  const isFaint = (embed ? concreteness < SURE : !plain) && !composes(sentence);
  return concreteness > needed ? { sentence, isPlain: plain !== undefined, isFaint } : undefined;
}

/** The text leaves things to us, or reads as no more than a wish. */
export async function isMereTalk(sentences: Sentence[], embed: Embed | undefined): Promise<boolean> {
  const words = sentences.flat();
  return (
    has(words, ...LEFT_OPEN) ||
    (embed !== undefined && (await measureConcreteness(textOf(words), embed)) < NEEDED.team)
  );
}

function acts(sentence: Sentence): boolean {
  return (
    asksFor(sentence, (word) => is(word, 'VERB') && isSpecific(word)) ||
    has(
      sentence,
      'FETCH/ADD/CHANGE/REMOVE … APP/ADDRESS',
      '^ FETCH/ADD/CHANGE/REMOVE … and/then FETCH/ADD/CHANGE/REMOVE DET OPEN',
    )
  );
}

/** The sentence asks for work on a text. */
export function composes(sentence: Sentence): boolean {
  const givesPart = has(sentence, '^ you BE a/an OPEN', 'act/acts as a/an') && sentence.some(isSpecific);
  return givesPart || asksFor(sentence, (word) => is(word, 'COMPOSE'));
}

/** The request wants messages passed on, whether or not it says to whom. */
export function wantsRouting(sentences: Sentence[]): boolean {
  return sentences.some((sentence) =>
    has(
      sentence,
      'router/routing/routed/triage/triages/triaged/delegate/delegates/dispatcher/switchboard',
      'route/routes DET/PRONOUN/all/each/every? OPEN? MESSAGE/PRONOUN/to',
      'SEND/ROUTING … right/correct/appropriate/relevant/proper/different/best/various ROLE/PARTY/place/places/one/ones',
      'SEND/ROUTING … whoever/wherever/accordingly',
      'SEND/ROUTING … between/among/across DET? VALUE? ROLE',
      'SEND PRONOUN where/on/along',
      'by/to one ROLE … another',
      'SEND … to that/the/a team/department/specialist/person BREAK',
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
  const things = sentence.filter((word) => isSpecific(word) && !is(word, 'ADVERB', 'ADJECTIVE', 'VALUE'));
  if (has(sentence, 'COMPOSE', 'OPEN tutor/coach') || /(?:[stnkz]er|[ts]or)$/.test(things.at(-1)?.text ?? ''))
    return things.length > 1;
  if (has(sentence, 'i/we BE/run/work/own/sell', '^ my/our OPEN OPEN? BE/says/said/wants/told')) return false;
  return (
    things.length > 2 ||
    (things.length === 2 && has(sentence, 'DET/for/from/into/of/my') && !has(sentence, 'help/about'))
  );
}
