import { DESTINATION_CUES, ENOUGH, ROSTER_CUES, TOPIC_CUES } from './cues.ts';
import { has, type Pattern } from './pattern.ts';
import { couldBeAgent, findPhrases, fits, type Phrase } from './phrases.ts';
import { findRowNames } from './rows.ts';
import { is, type Sentence } from './words.ts';

export interface Destinations {
  /** Every mention of somebody that work seems to be handed to, in order. */
  mentions: Phrase[];
  /** Those of them that a verb or an arrow hands work to. */
  handed: Phrase[];
  /** Those that only stand in a list of names, so that the words around them are not their conditions. */
  listed: Phrase[];
  /** How many have a cue, and do not merely stand there with a capital. */
  cued: number;
  /** Names that fell just short. */
  doubtful: Phrase[];
}

/** Weighs each phrase by its looks and its place. `answers` are those of the sentences that answer a question. */
export function findDestinations(sentences: Sentence[], answers: Sentence[]): Destinations {
  const all = sentences.flatMap(findPhrases);
  const phrases = all.filter(couldBeAgent);
  const usesCapitals =
    phrases.filter((phrase) => phrase.looksNamed && is(phrase.words[0], 'CAPITAL')).length > 1;
  const weights = new Map(phrases.map((phrase) => [phrase, weigh(phrase, usesCapitals)]));
  const weightOf = (phrase: Phrase): number => weights.get(phrase) ?? 0;

  const handed = phrases.filter((phrase) => weightOf(phrase) >= ENOUGH && isHandedWork(phrase));
  const clear = phrases.filter((phrase) => phrase.looksNamed && weightOf(phrase) > ENOUGH);
  const rows = findRowNames(
    all,
    [...handed, ...clear.filter((phrase) => fits(phrase, 'OPEN to DET? _'))],
    answers,
  ).filter(couldBeAgent);
  const inProse = phrases.filter(
    (phrase) => clear.includes(phrase) || !rows.some((row) => row.sentence === phrase.sentence),
  );
  const found = new Set([...rows, ...inProse.filter((phrase) => weightOf(phrase) >= ENOUGH)]);
  const listed = findLists(inProse)
    .filter((list) => list.some((phrase) => fits(phrase, ...ROSTER_CUES)))
    .flat();
  for (const phrase of listed) found.add(phrase);
  // A name that is known from elsewhere needs less of a cue.
  const names = new Set([...found].map((phrase) => phrase.name));
  for (const phrase of inProse.filter(({ name }) => names.has(name))) {
    const isAlone = ![...found].some((other) => other.sentence === phrase.sentence);
    if (
      fits(phrase, 'BE/for DET? _ BREAK') ||
      (isAlone && weightOf(phrase) > 0) ||
      fits(phrase, '^ DET? _ is')
    )
      found.add(phrase);
  }

  return {
    // `Sales and Legal` is no name of its own where each half is one.
    mentions: all.filter(
      (phrase) =>
        found.has(phrase) &&
        !(phrase.name.includes(' and ') && phrase.name.split(' and ').every((half) => names.has(half))),
    ),
    listed,
    handed: [
      ...handed,
      ...rows.filter((row) => has(row.sentence, 'ARROW') || answers.includes(row.sentence)),
    ],
    cued: [...found].filter((phrase) => !phrase.looksNamed || rows.includes(phrase) || clear.includes(phrase))
      .length,
    doubtful: inProse.filter(
      (phrase) => !names.has(phrase.name) && weightOf(phrase) === ENOUGH - 1 && phrase.looksNamed,
    ),
  };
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
  if (is(first, 'CAPITAL')) return 1;
  const bracket = phrase.sentence.slice(0, phrase.start).findLast((word) => is(word, '(', ')'));
  return usesCapitals || is(bracket, '(') ? -2 : 0;
}

function isHandedWork(phrase: Phrase): boolean {
  return DESTINATION_CUES.some(({ handsOver, patterns }) => handsOver && fits(phrase, ...patterns));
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
    fits(
      last,
      '_ ./$/depending/based/according/as/by',
      '_ , depending/based/whichever',
      '_ ,? and VERB/HANDLE/let PRONOUN/DET/each',
    );
  // Among names with capitals, a phrase without is the start of something else.
  const isUniform = (list: Phrase[]): boolean =>
    new Set(list.map(({ words }) => is(words[0], 'CAPITAL'))).size === 1;
  return lists.filter((list) => list.length > 1 && isClosed(list.at(-1)) && isUniform(list));
}
