import { expect, it } from 'vitest';
import { endOfBriefReply } from './brevity.ts';

const LONG = 'Short one. '.repeat(10) + 'word '.repeat(30);

it.each([
  ['ends here. And more', 'ends here.'],
  ['he said "stop." Then', 'he said "stop."'],
  ['costs 3.50 at example.com today! More', 'costs 3.50 at example.com today!'],
  ['the steps:\n1. Open it\n2. Close it', 'the steps:\n1. Open it'],
])('ends a long reply in "%s"', (rest, kept) => {
  expect((LONG + rest).slice(0, endOfBriefReply(LONG + rest))).toBe(LONG + kept);
});

it('leaves a short reply, and an open sentence, alone', () => {
  expect(endOfBriefReply('Yes. It is. ')).toBeUndefined();
  expect(endOfBriefReply(`${LONG}see example.`)).toBeUndefined();
});
