import { find, has, splitAt, surrounds } from './pattern.ts';
import { is, textOf, type Word } from './words.ts';

const MAX_ITEM_WORDS = 5;

/** The items of a list, each in the user's words but without the grammar around it. */
export function readTopics(words: Word[]): string[] {
  // What comes before `about` or a colon only leads up to the topics.
  const lead = find(
    words,
    'about/regarding/concerning OPEN/DET',
    'asks/asking/writes/writing for/with',
    ': OPEN',
    'whether',
  );
  // After a colon or in brackets, short items are topics as they stand, even `transfer` or `help`.
  const isList = is(words[0], 'DIVIDER', '(');
  const start = !isList && lead && words.slice(lead.start).some(isTopical) ? lead.start : 0;
  return splitAt(words.slice(start), (word) => is(word, 'BREAK', 'JOIN', 'DIVIDER', 'ARROW', '/'))
    .map((item) =>
      textOf(
        isList && item.length <= MAX_ITEM_WORDS && !has(item, '^ ROLE/MESSAGE/etc/DET OPEN? $')
          ? item
          : core(item),
      ).replaceAll('_', ' '),
    )
    .filter((topic) => topic !== '');
}

function isTopical(word: Word): boolean {
  return (
    is(word, 'OPEN') && !is(word, 'SEND', 'HANDLE', 'MESSAGE', 'PARTY', 'ROLE', 'ROUTING', 'MATCH', 'FILLER')
  );
}

function core(item: Word[]): Word[] {
  const handOver = find(
    item,
    'MODAL be? SEND/HANDLE/PASTTENSE/reach/talk',
    'BE PASTTENSE by/to/with',
    'SEND FUNCTION? to/with DET? $',
  );
  const words = item.slice(
    0,
    handOver?.start === 0 && !has(item, '^ MODAL HANDLE the OPEN $') ? undefined : handOver?.start,
  );
  // After `want to`, even a verb of sending is the customer's: `wants to send it back`.
  const first = words.findIndex(
    (word, at) =>
      isTopical(word) ||
      (is(word, 'OPEN') &&
        surrounds(words, { start: at, end: at + 1 }, 'want/wants/wanting to _ OPEN/PRONOUN')),
  );
  if (first < 0) return [];
  const last = Math.max(first, words.findLastIndex(isTopical));
  // Small words can carry the meaning: `time off`, `technical problems`.
  const tail = words.slice(last + 1);
  const end = find(tail, '^ BE/PRONOUN? off/back/out/down/in/up $', '^ problems/issues/tickets')?.end ?? 0;
  return words.slice(first, last + 1 + end);
}
