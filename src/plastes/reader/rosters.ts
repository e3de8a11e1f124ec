import { has, type Pattern, splitAt } from './pattern.ts';
import { fits, type Phrase, phraseAt } from './phrases.ts';
import { is, type Sentence } from './words.ts';

/** What shows that a list is of names: `between Sales, Support and Legal`. */
const ROSTER: Pattern[] = [
  'between/among/either DET? _',
  'one/any of DET? _',
  'TEAMS/destinations/options/inboxes/categories/available/choices FUNCTION? BE/DIVIDER/(/, DET? _',
  'have/has/got DET? _',
  'SEND/ROUTING … to/into DET? _',
  'TEAMS FUNCTION OPEN/PRONOUN DIVIDER DET? _',
  '^ VALUE PLURAL :/, _',
  'TEAMS _ , CAPITAL',
  ': CAPITAL , CAPITAL , _',
  '_ DIVIDER? PRONOUN? BE DET VALUE? TEAMS',
  'CAPITAL , CAPITAL CAPITAL? ,? and/or _ each/HANDLE/MODAL',
];
/** What may follow a whole list. Anything else is said of its last item alone. */
const CLOSE: Pattern[] = [
  '_ ./$/)/DIVIDER/depending/based/according/as/by/respectively',
  '_ BE DET VALUE? TEAMS',
  '_ each/accordingly',
  ', CAPITAL CAPITAL? ,? and/or _ HANDLE/MODAL',
  '_ , depending/based/whichever/and',
  '_ and VERB/HANDLE/SEND/let PRONOUN/DET/each',
];
const ORDINALS = [['first', 'former'], ['second', 'latter'], ['third'], ['fourth']];

/** The names that stand in a list. */
export function findListed(phrases: Phrase[]): Phrase[] {
  const lists: Phrase[][] = [];
  phrases.forEach((phrase, index) => {
    const previous = phrases[index - 1];
    const gap =
      previous?.sentence === phrase.sentence ? phrase.sentence.slice(previous.end, phrase.start) : [];
    if (has(gap, "^ 's? ,? and/or/, DET? $")) lists.at(-1)?.push(phrase);
    else lists.push([phrase]);
  });
  return lists.filter(isRoster).flat();
}

/** A sentence that is nothing but a list of short names, as an answer may be. */
export function asBareList(sentence: Sentence): Phrase[] {
  const items = splitAt(sentence, (word) => is(word, ',', ';', '.', 'and', 'or'));
  const isBare =
    items.length > 1 && items.every((item) => item.length <= 3 && item.every((word) => is(word, 'OPEN')));
  return (isBare ? items : []).map((item) => {
    const start = sentence.findIndex((word) => word === item[0]);
    return phraseAt(sentence, { start, end: start + item.length });
  });
}

/** In `Sales and Legal. The first is for…`, each ordinal is a mention of a listed name. */
export function findOrdinals(sentences: Sentence[], listed: Phrase[]): Phrase[] {
  return sentences.flatMap((sentence) =>
    sentence.flatMap((word, start) => {
      const named = listed[ORDINALS.findIndex((forms) => is(word, ...forms))];
      if (!named) return [];
      const words = sentence.slice(start, start + (is(sentence[start + 1], 'one', 'ROLE') ? 2 : 1));
      const mention = { ...named, sentence, words, start, end: start + words.length };
      return fits(mention, '_ BE/HANDLE/MODAL/for', 'the _ on/about/VERB/BREAK', 'BREAK/JOIN the _')
        ? mention
        : [];
    }),
  );
}

function isRoster(list: Phrase[]): boolean {
  const last = list.at(-1);
  if (!last || list.length < 2 || !fits(last, ...CLOSE)) return false;
  // Among names with capitals, a phrase without is the start of something else.
  if (new Set(list.map(({ words }) => is(words[0], 'CAPITAL'))).size > 1) return false;
  const isRole = (phrase: Phrase): boolean => is(phrase.words.at(-1), 'ROLE');
  const sharesRole = is(last.words.at(-1), 'TEAMS');
  const sharesHead = list.every(
    ({ words }) => words.length > 1 && words.at(-1)?.text === last.words.at(-1)?.text,
  );
  return (
    sharesRole ||
    (sharesHead && last.looksNamed) ||
    list.every(isRole) ||
    list.some((phrase) => fits(phrase, ...ROSTER))
  );
}
