import { expect, it } from 'vitest';
import { find, has, surrounds } from './pattern.ts';
import { readSentences } from './words.ts';

const [words = []] = readSentences('Send the odd ones to our Alpha team?');

it.each([
  ['^ SEND', true],
  ['^ the', false],
  ['to DET? CAPITAL', true],
  ['to CAPITAL', false],
  ['SEND … by/to', true],
  ['team ./? $', true],
  ['team $', false],
])('%j fits: %s', (pattern, fits) => {
  expect(has(words, pattern)).toBe(fits);
});

it('finds the first place', () => {
  expect(find(words, 'our OPEN', 'DET OPEN')).toEqual({ start: 1, end: 3 });
});

it('takes only a lone underscore for the phrase', () => {
  expect(surrounds(words, { start: 6, end: 8 }, 'SEND/OWN_NAME … to DET? _ BREAK')).toBe(true);
});

it('matches outwards from a phrase', () => {
  expect(surrounds(words, { start: 6, end: 8 }, 'SEND … to DET? _ BREAK')).toBe(true);
  expect(surrounds(words, { start: 2, end: 3 }, 'SEND … to DET? _')).toBe(false);
});
