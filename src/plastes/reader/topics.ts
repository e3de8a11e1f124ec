import { find, has, type Pattern, splitAt, surrounds } from './pattern.ts';
import { is, textOf, type Word } from './words.ts';

const MAX_ITEM_WORDS = 5;
/** What comes before one of these only leads up to the topics. */
const LEAD_UP: Pattern[] = [
  'about/regarding/concerning OPEN/DET',
  'asks/asking/writes/writing for/with',
  'whether',
];
const HAND_OVER: Pattern[] = [
  'MODAL be? SEND/HANDLE/PASTTENSE/reach/talk',
  'BE OPEN? PASTTENSE/SEND by/to/with',
  'BE a/the OPEN for/of $',
  'SEND FUNCTION? to/with DET? $',
];
/** Here even a cue's word is part of the topic: `about charges`, `wants to send it back`. */
const TOPIC_PLACES: Pattern[] = ['about/regarding/on DET? _', 'want/wants/GERUND to _'];

/** The items of a list, each in the user's words but without the grammar around it. */
export function readTopics(words: Word[]): string[] {
  // After a colon or in brackets, short items are topics as they stand, even `transfer` or `help`.
  const isList = is(words[0], 'DIVIDER', '(');
  const isWhole = (item: Word[]): boolean =>
    isList && item.length <= MAX_ITEM_WORDS && !has(item, '^ ROLE/MESSAGE/etc/DET OPEN? $');
  const rest = words.slice(isList ? 0 : find(words, ...LEAD_UP)?.start);
  const list = is(rest[0], 'about') || rest.some(isTopical) ? rest : words;
  return splitAt(list, (word) => is(word, 'BREAK', 'JOIN', 'DIVIDER', 'ARROW', '/'))
    .map((item) => textOf(isWhole(item) ? item : core(item)).replaceAll('_', ' '))
    .filter((topic) => topic !== '');
}

function isTopical(word: Word | undefined): boolean {
  return (
    is(word, 'OPEN') && !is(word, 'SEND', 'HANDLE', 'MESSAGE', 'PARTY', 'ROLE', 'ROUTING', 'MATCH', 'FILLER')
  );
}

function core(item: Word[]): Word[] {
  const words = item.slice(0, find(item, ...HAND_OVER)?.start || undefined);
  const isKept = (word: Word, at: number): boolean => {
    if (isTopical(word)) return true;
    if (!is(word, 'OPEN') || is(word, 'MESSAGE', 'need', 'get', 'want')) return false;
    const endsCompound = is(word, 'NOUN') && is(word, 'SEND', 'HANDLE', 'FILLER') && isTopical(words[at - 1]);
    return endsCompound || surrounds(words, { start: at, end: at + 1 }, ...TOPIC_PLACES);
  };
  const [first, last] = [words.findIndex(isKept), words.findLastIndex(isKept)];
  if (first < 0) return [];
  // Small words can carry the meaning: `time off`, `technical problems`.
  const tail = words.slice(last + 1);
  const end = find(tail, '^ BE/PRONOUN? off/back/out/down/in/up $', '^ problems/issues/tickets')?.end ?? 0;
  return words.slice(first, last + 1 + end);
}
