import { DESTINATION_CUES, ENOUGH, TOPIC_CUES } from './cues.ts';
import { wantsRouting } from './job.ts';
import { has, type Pattern, splitAt } from './pattern.ts';
import { couldBeAgent, findPhrases, fits, isProper, type Phrase } from './phrases.ts';
import { asBareList, findListed, findOrdinals } from './rosters.ts';
import { findRowNames } from './rows.ts';
import { is, type Sentence } from './words.ts';

export interface Destinations {
  /** Every mention of somebody that work seems to be handed to, in order. */
  mentions: Phrase[];
  /** Those of them that a verb, an arrow or a repeated frame hands work to. */
  handed: Phrase[];
  /** Those that only stand in a list of names, so that the words around them are not their conditions. */
  listed: Phrase[];
  /** How many have a cue, and do not merely stand there with a capital. */
  cued: number;
  /** Names that fell just short. */
  doubtful: Phrase[];
}

const FRAMES: Pattern[] = ['( DET? _ )', '_ (', "BE DET? _ 's", 'OPEN/with in/at DET? _ ,/;/./and/$'];
const NO_DUTY: Pattern[] = ['^ BE/MODAL/GERUND', '^ OPEN a/an', 'SEND … to/with', 'me/us', 'CAPITAL'];

/** Weighs each phrase by its looks and its place. `answers` are those of the sentences that answer a question. */
export function findDestinations(sentences: Sentence[], answers: Sentence[]): Destinations {
  const answered = wantsRouting(sentences) ? answers.flatMap(asBareList) : [];
  const phrases = sentences
    .filter((sentence) => !isIn(sentence, answered))
    .flatMap(findPhrases)
    .filter(couldBeAgent);
  const usesCapitals = phrases.filter(isProper).length > 1;
  const weights = new Map(phrases.map((phrase) => [phrase, weigh(phrase, usesCapitals)]));
  const weightOf = (phrase: Phrase): number => weights.get(phrase) ?? 0;
  const parallel = findParallel(phrases.filter((phrase) => weightOf(phrase) > 0));

  const handed = phrases.filter(
    (phrase) => parallel.includes(phrase) || (weightOf(phrase) >= ENOUGH && isHandedWork(phrase)),
  );
  const clear = phrases.filter((phrase) => phrase.looksNamed && weightOf(phrase) > ENOUGH);
  const inLists = findListed(phrases);
  // In `Refunds: send them to Billing`, the name is shown by more than the colon.
  const shown = [...handed, ...clear.filter((phrase) => fits(phrase, 'OPEN to DET? _')), ...inLists].filter(
    (phrase) => phrase.looksNamed || weightOf(phrase) > ENOUGH,
  );
  const rows = findRowNames(
    sentences.filter((sentence) => !isIn(sentence, shown)),
    answers,
  );
  const overlapsRow = (phrase: Phrase): boolean =>
    rows.some((row) => row.words.some((word) => phrase.words.includes(word)));
  const inProse = phrases.filter(
    (phrase) => !isIn(phrase.sentence, rows) || (clear.includes(phrase) && !overlapsRow(phrase)),
  );
  const listed = [...inLists.filter((phrase) => inProse.includes(phrase)), ...answered];
  const found = [
    ...rows,
    ...listed,
    ...findOrdinals(sentences, listed),
    ...inProse.filter((phrase) => weightOf(phrase) >= ENOUGH || parallel.includes(phrase)),
  ];

  // A name that is known from elsewhere needs less of a cue.
  const names = new Set(found.map((phrase) => phrase.name));
  const repeats = inProse.filter(
    (phrase) =>
      names.has(phrase.name) &&
      (fits(phrase, 'BE/for DET? _ BREAK', '^ DET? _ is') ||
        (weightOf(phrase) > 0 && !isIn(phrase.sentence, found))),
  );
  // `Sales and Legal` is no name of its own where each half is one.
  const isPair = ({ name }: Phrase): boolean =>
    name.includes(' and ') && name.split(' and ').every((half) => names.has(half));
  const mentions = [...new Set([...found, ...repeats])].filter((phrase) => !isPair(phrase));
  return {
    mentions: mentions.sort(
      (a, b) => sentences.indexOf(a.sentence) - sentences.indexOf(b.sentence) || a.start - b.start,
    ),
    listed,
    handed: [
      ...handed,
      ...rows.filter((row) => has(row.sentence, 'ARROW') || answers.includes(row.sentence)),
    ],
    cued: mentions.filter((phrase) => !phrase.looksNamed || [...rows, ...clear].includes(phrase)).length,
    doubtful: inProse.filter(
      (phrase) => phrase.looksNamed && !names.has(phrase.name) && weightOf(phrase) > 0,
    ),
  };
}

/** People word their branches alike, so names that stand in the same frame need no cue that we know. */
function findParallel(phrases: Phrase[]): Phrase[] {
  const named = phrases.filter(isProper);
  const groups = FRAMES.map((frame) => named.filter((phrase) => fits(phrase, frame)));
  return [phrases.filter(isSubject), ...groups].filter((group) => group.length > 1).flat();
}

/** `Stores orders parts`; but not `Parts go to Stores`, `Guests text us` or `Order parts`. */
function isSubject(phrase: Phrase): boolean {
  const [clause = []] = splitAt(phrase.sentence.slice(phrase.end), (word) => is(word, 'BREAK'));
  const agrees = phrase.looksNamed || is(phrase.words[0], 'PLURAL') || clause[0]?.text.endsWith('s') === true;
  const isPlaced = is(phrase.words[0], 'CAPITAL') && fits(phrase, '^/BREAK/JOIN/DIVIDER the? _ VERB/HANDLE');
  return agrees && isPlaced && !has(clause, ...NO_DUTY);
}

function isIn(sentence: Sentence, phrases: Phrase[]): boolean {
  return phrases.some((phrase) => phrase.sentence === sentence);
}

function weigh(phrase: Phrase, usesCapitals: boolean): number {
  const best = (cues: { weight: number; patterns: Pattern[] }[]): number =>
    cues.find(({ patterns }) => fits(phrase, ...patterns))?.weight ?? 0;
  return weighLooks(phrase, usesCapitals) + best(DESTINATION_CUES) - best(TOPIC_CUES);
}

function weighLooks(phrase: Phrase, usesCapitals: boolean): number {
  const [first] = phrase.words;
  // Languages have capitals too, and quotation marks mostly hold a literal.
  if (is(first, 'QUOTE') || phrase.words.every((word) => is(word, 'DEMONYM')))
    return fits(phrase, 'to DET? _') ? 0 : -2;
  if (phrase.looksNamed) return 2;
  if (fits(phrase, '^ _ if/whether') && is(first, 'VERB') && !/(?:s|ing)$/.test(phrase.name)) return 0;
  if (is(first, 'CAPITAL')) return phrase.words.length > 1 && fits(phrase, '^ _ $') ? 0 : 1;
  const bracket = phrase.sentence.slice(0, phrase.start).findLast((word) => is(word, '(', ')'));
  return usesCapitals || is(bracket, '(') ? -2 : 0;
}

function isHandedWork(phrase: Phrase): boolean {
  return DESTINATION_CUES.some(({ handsOver, patterns }) => handsOver && fits(phrase, ...patterns));
}
