import { has, type Pattern } from './pattern.ts';
import { findPhrases, fits, type Phrase } from './phrases.ts';
import { findRowNames } from './rows.ts';
import type { Sentence } from './words.ts';

export interface Destinations {
  /** Every mention of somebody that work seems to be handed to, in order. */
  mentions: Phrase[];
  /** Those that only stand in a list of names, so that the words around them are not their conditions. */
  listed: Phrase[];
  /** What looks like a name, and was not taken for one. */
  leftOut: Phrase[];
}

/** A phrase is a destination when its looks and its place add up to this. */
const ENOUGH = 3;
/** The recipient of a verb of sending, or the doer of a verb of handling. */
export const HANDED: Pattern[] = [
  'SEND PRONOUN/MESSAGE? FUNCTION/ADVERB? to/with DET? _',
  'SEND … to DET? _ BREAK/JOIN/IF',
  'HANDLE FUNCTION? by DET? _',
  '^/BREAK/JOIN/DIVIDER DET? _ MODAL? handles/handle/deals/deal/covers/looks/gets/get/takes/take',
];
/** What a place in a sentence says for the phrase in it. The first that fits counts. */
const PLACES: [weight: number, ...patterns: Pattern[]][] = [
  [-3, '_ MODAL? BE SEND/HANDLE FUNCTION? to/by', '_ MODAL? go/goes/belong/belongs', 'about DET? _'],
  [-3, '^/BREAK/JOIN/SEND DET? _ to DET? CAPITAL', 'want/wants/need/needs/like/how/agent/bot to _'],
  [5, ...HANDED],
  [0, 'in/on/at/from/of/as/into/my DET? _', '_ OPEN? MESSAGE', 'for/BE/LIGHT a/an _', 'ROUTING by _'],
  [3, 'to/by DET? _ BREAK/JOIN/IF', 'otherwise/else BREAK? DET? _ BREAK', 'BE for DET? _ BREAK/JOIN'],
  [3, '^/BREAK/JOIN/DIVIDER/between DET? _ (', 'IF … ,/then DET? _ $'],
  [2, '_ MODAL/BE? to? HANDLE/does', '^/BREAK/JOIN/DIVIDER DET? _ for/if/when'],
  [1, '_ BREAK/JOIN/IF/FUNCTION/BE/MODAL/VERB/PRONOUN/DET/DIVIDER', 'to/by/the _'],
];
/** What shows that a list is of names: `between Sales, Support and Legal`. */
const LIST_OF_NAMES: Pattern[] = [
  'between/among/either/have/has DET? _',
  'SEND/ROUTING … to/into/of DET? _',
  'TEAMS BE/:/(/,? DET? _',
  '_ BE DET TEAMS',
  '^ _ ,/and ANSWER',
];

export function findDestinations(sentences: Sentence[]): Destinations {
  const phrases = sentences.flatMap(findPhrases);
  const proper = phrases.filter(({ looksNamed, words }) => looksNamed && has(words, 'CAPITAL'));
  const weightOf = (phrase: Phrase): number => weigh(phrase, proper.length > 1);
  const listed = findListed(phrases.filter(({ words }) => !has(words, 'QUOTE')));
  // In `Refunds: send them to Billing`, the name is shown by more than the colon.
  const shown = [...listed, ...phrases.filter((phrase) => weightOf(phrase) > ENOUGH + 2)];
  const rows = findRowNames(sentences.filter((sentence) => !isIn(sentence, shown)));
  const inProse = phrases.filter(({ sentence }) => !isIn(sentence, rows));
  const found = [...new Set([...rows, ...listed, ...inProse.filter((phrase) => weightOf(phrase) >= ENOUGH)])];
  // A heading over other names is an introduction.
  const isIntroduction = (phrase: Phrase): boolean =>
    fits(phrase, '^ _ : $') && isIn(sentences[sentences.indexOf(phrase.sentence) + 1], found);
  const mentions = sentences
    .flatMap((line) => found.filter(({ sentence }) => sentence === line).sort((a, b) => a.start - b.start))
    .filter((phrase) => !isIntroduction(phrase));
  const leftOut = inProse
    .filter((phrase) => !found.some(({ name }) => name === phrase.name) && weightOf(phrase) > 0)
    .filter((phrase) => phrase.looksNamed || fits(phrase, '^/BREAK/JOIN _ S/,', '^ _ . $', 'to _'));
  return { mentions, listed, leftOut };
}

function isIn(sentence: Sentence | undefined, phrases: Phrase[]): boolean {
  return phrases.some((phrase) => phrase.sentence === sentence);
}

function weigh(phrase: Phrase, usesCapitals: boolean): number {
  const [place = 0] = PLACES.find(([, ...patterns]) => fits(phrase, ...patterns)) ?? [];
  // Quotation marks mostly hold a literal, and a sentence's first capital says little.
  if (has(phrase.words, 'QUOTE')) return fits(phrase, 'to DET? _') ? place : 0;
  if (phrase.looksNamed) return place + 2;
  return place + (has(phrase.words, 'CAPITAL') ? 1 : usesCapitals ? -2 : 0);
}

function findListed(phrases: Phrase[]): Phrase[] {
  const lists: Phrase[][] = [];
  const isTitle = ({ words }: Phrase): boolean => has(words, '^ CAPITAL');
  phrases.forEach((phrase, index) => {
    const previous = phrases[index - 1];
    const isAlike = previous?.sentence === phrase.sentence && isTitle(previous) === isTitle(phrase);
    const isNext = isAlike && has(phrase.sentence.slice(previous.end, phrase.start), '^ ,? and/or/, DET? $');
    if (isNext) lists.at(-1)?.push(phrase);
    else lists.push([phrase]);
  });
  // Anything else after a list is said of its last item alone.
  const isClosed = (last: Phrase): boolean => fits(last, '_ ,? ./$/)/DIVIDER/depending/based/by/are');
  const isNamed = (item: Phrase): boolean => fits(item, ...LIST_OF_NAMES) || has(item.words, 'OPEN ROLE $');
  const longLists = lists.filter((list) => list.length > 1);
  return longLists.filter((list) => list.slice(-1).every(isClosed) && list.some(isNamed)).flat();
}
