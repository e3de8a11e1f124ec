import fc from 'fast-check';
import { expect, test } from 'vitest';
import { askedWait } from './retry-after.ts';

const NOW = Date.parse('2030-01-06T08:00:00Z');

test.each([
  ['7', 7000],
  [' 0.5 ', 500],
  ['0', 0],
  ['Sun, 06 Jan 2030 08:00:09 GMT', 9000],
  ['Sunday, 06-Jan-30 08:00:09 GMT', 9000],
  ['Sun Jan  6 08:00:09 2030', 9000],
  ['Sun, 06 Jan 2030 07:00:00 GMT', 0],
  ['-5', undefined],
  ['soon 1', undefined],
  ['1e9', undefined],
  ['99:99:99', undefined],
  ['', undefined],
])('Retry-After: %s is %s ms', (value, expected) => {
  expect(askedWait({ 'retry-after': value }, '', NOW)).toBe(expected);
});

test("a date is measured by the server's clock", () => {
  const headers = { 'retry-after': 'Sun, 06 Jan 2030 09:00:02 GMT', date: 'Sun, 06 Jan 2030 09:00:00 GMT' };
  expect(askedWait(headers, '', NOW)).toBe(2000);
});

test("OpenAI's milliseconds and Google's RetryInfo are read too", () => {
  expect(askedWait({ 'retry-after-ms': '250', 'retry-after': '1' }, '', NOW)).toBe(250);
  expect(askedWait({}, '{"error":{"details":[{"retryDelay": "17s"}]}}', NOW)).toBe(17_000);
});

test('no header makes a wait that is negative or not a number', () => {
  const isSound = (value: string) => (askedWait({ 'retry-after': value }, '', NOW) ?? 0) >= 0;
  fc.assert(fc.property(fc.stringMatching(/^[\d:., -]{0,9}(00:00:00)?[\w ]{0,6}$/), isSound), { seed: 1 });
});
