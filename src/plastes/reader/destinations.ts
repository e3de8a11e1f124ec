import { has, type Pattern, surrounds } from './pattern.ts';
import { couldBeAgent, findPhrases, type Phrase } from './phrases.ts';
import { findRowNames } from './rows.ts';
import { is, type Sentence } from './words.ts';

/** These hand work over, whatever the name looks like. */
const HAND_OVER: Pattern[] = [
  'SEND PRONOUN/MESSAGE? FUNCTION? to DET? _', // refunds go to billing
  'HANDLE with/after/up? by DET? _', // refunds are dealt with by billing
  'belong/belongs/sit/sits/stay/stays/land/lands with DET? _',
  '^/BREAK/JOIN/DIVIDER DET? _ MODAL? handles/handle/deals/deal/owns/covers', // billing handles refunds
  '_ MODAL? takes/take care',
  '_ MODAL? looks/look after',
  '_ BE responsible',
];

/** These hand work over when the phrase looks like a name. */
const HAND_OVER_TO_NAME: Pattern[] = [
  'SEND … to/with either? DET? _', // send anything about refunds to Billing
  '_ MODAL/BE? to? HANDLE', // Billing should get refunds
  'give/send/let/have/ask/tell/notify/alert/use/reach/reaches/involve DET? _',
];

/** In a request that routes, these places hold a destination, whatever it looks like. */
const SLOTS: Pattern[] = [
  'OPEN/PRONOUN/else/rest/others/otherwise/JOIN to DET? _ BREAK/JOIN/IF', // …, bugs to engineering
  'OPEN by DET? _ BREAK/JOIN',
  'otherwise/else/not BREAK/DIVIDER? DET? _ BREAK',
  '^/BREAK/JOIN DET? _ MODAL? gets/get/takes/take/does/answers/receives',
  'one for _',
];

/** In a request that routes, these places hold a destination if it starts with a capital. */
const CAPITAL_SLOTS: Pattern[] = [
  '^ DET? _ for/if/when/(', // Billing for refunds
  '^ _ , who/which',
  '^ _ BE for/who/where/in',
  '^ _ MODAL? HANDLE',
  '^ then? DET? _ ./$', // Refunds? Billing.
];

/** What comes before a list of names. */
const ROSTER: Pattern[] = ['between/among/either DET? _', 'ROLE BE/DIVIDER/( DET? _', 'we/i have/got DET? _'];

/** `to` after these is no hand-over: `wants to cancel`, `related to tax`. */
const OTHER_TO =
  'want/wants/wanting/need/needs/like/how/trying/looking/able/have/has/related/relating/relates/due/asking/wish/going/used/agent/bot to _';

/** Every mention of somebody that work is handed to, in order. Empty when the request does not route. */
export function findDestinations(sentences: Sentence[], isAnswer: (sentence: Sentence) => boolean): Phrase[] {
  const all = sentences.flatMap(findPhrases);
  const phrases = all.filter((phrase) => couldBeAgent(phrase) && !isTopic(phrase));
  const sure = phrases.filter(isHandedWork);
  const rows = findRowNames(all, sure, isAnswer).filter(couldBeAgent);
  const found = new Set([...sure, ...rows]);
  const usesCapitals = [...found].filter((phrase) => is(phrase.words[0], 'CAPITAL')).length > found.size / 2;

  for (const phrase of phrases) {
    if (rows.some((row) => row.sentence === phrase.sentence)) continue;
    if (isInSlot(phrase, usesCapitals)) found.add(phrase);
  }
  for (const list of findLists(phrases)) {
    const opensRoster = list.some((phrase) => fits(phrase, ...ROSTER, 'SEND … to DET? _'));
    if (opensRoster) list.forEach((phrase) => found.add(phrase));
  }
  // A name with no cue still counts where it is the only one that its sentence could mean.
  const names = new Set([...found].map((phrase) => phrase.name));
  for (const phrase of phrases) {
    const isAlone = ![...found].some((other) => other.sentence === phrase.sentence);
    if (
      names.has(phrase.name) &&
      (phrase.looksNamed ||
        (fits(phrase, 'BE for? DET? _ BREAK/JOIN', '^ _ BE') && isAlone) ||
        fits(phrase, 'BE for? DET? _ BREAK'))
    )
      found.add(phrase);
  }

  const mentions = phrases.concat(rows).filter((phrase) => found.has(phrase));
  const ordered = all.filter((phrase) => mentions.includes(phrase));
  const isAnswered = ordered.some((phrase) => isAnswer(phrase.sentence));
  return (isAnswered && rows.length > 0) || routes(sentences, ordered, sure) ? ordered : [];
}

function fits(phrase: Phrase, ...patterns: Pattern[]): boolean {
  return surrounds(phrase.sentence, phrase, ...patterns);
}

/** What is itself sent somewhere is a topic: `Refunds go to…`, `Refunds are handled by…`. */
function isTopic(phrase: Phrase): boolean {
  if (fits(phrase, '_ MODAL? BE/get/gets/need/needs to? be? SEND/HANDLE with/after? to/by', 'about _'))
    return true;
  if (fits(phrase, 'to/by DET? _'))
    return !phrase.looksNamed && fits(phrase, OTHER_TO, '_ DET/PRONOUN/to/go/goes');
  return fits(phrase, '_ MODAL? go/goes/belong/belongs/means', '_ need/needs to');
}

function isHandedWork(phrase: Phrase): boolean {
  return fits(phrase, ...HAND_OVER) || (phrase.looksNamed && fits(phrase, ...HAND_OVER_TO_NAME));
}

function isInSlot(phrase: Phrase, usesCapitals: boolean): boolean {
  if (is(phrase.words[0], 'QUOTE')) return fits(phrase, 'to DET? _');
  // A capital is enough, except on a word that describes the message: `in French`, `for CSS and React questions`.
  if (phrase.looksNamed) {
    return (
      !fits(
        phrase,
        'in/on/at/from/of/as/called/named DET? _',
        '_ OPEN? MESSAGE',
        '_ and/or/, CAPITAL MESSAGE',
        '_ to DET? CAPITAL',
        '_ in DET? HEADING/it',
      ) &&
      (fits(
        phrase,
        "_ BREAK/JOIN/IF/for/otherwise/'s/BE/HANDLE/MODAL/who/which/ADVERB/DIVIDER/PRONOUN/DET",
      ) ||
        fits(phrase, 'to/by DET? _'))
    );
  }
  if (is(phrase.words[0], 'CAPITAL') && fits(phrase, ...CAPITAL_SLOTS)) return true;
  return !usesCapitals && fits(phrase, ...SLOTS, '^/BREAK/JOIN/between/DIVIDER DET? _ (');
}

/** Runs of phrases with only commas, `and` or `or` between them, and nothing said of the last alone. */
function findLists(phrases: Phrase[]): Phrase[][] {
  const lists: Phrase[][] = [];
  phrases.forEach((phrase, index) => {
    const previous = phrases[index - 1];
    const gap =
      previous?.sentence === phrase.sentence ? phrase.sentence.slice(previous.end, phrase.start) : [];
    if (has(gap, '^ ,? and/or/, DET? $')) lists.at(-1)?.push(phrase);
    else lists.push([phrase]);
  });
  const isClosed = (last: Phrase | undefined): boolean =>
    last !== undefined &&
    fits(last, '_ ./$/)/depending/based/according/as/by', '_ , depending/based/whichever');
  return lists.filter((list) => list.length > 1 && isClosed(list.at(-1)));
}

/** Names alone do not make a router: something must be handed over, or sorted. */
function routes(sentences: Sentence[], mentions: Phrase[], sure: Phrase[]): boolean {
  const count = new Set(mentions.map((phrase) => phrase.name)).size;
  const says = (...patterns: Pattern[]): boolean => sentences.some((sentence) => has(sentence, ...patterns));
  if (count === 1) {
    return sure.some(
      (phrase) =>
        phrase.looksNamed && has(phrase.sentence, 'IF/about/delegate/escalate/route/go/goes/anything'),
    );
  }
  return (
    count > 1 && (sure.length > 0 || says('ROUTING/ARROW/otherwise/else/inbox/ROLE', 'SEND … to', 'MESSAGE'))
  );
}
