import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLogLine } from './log-line.ts';
import { decimalMarkOf, parseNumber } from './numbers.ts';
import { Clock } from './time.ts';

const MOMENT = Date.UTC(2030, 2, 14, 15, 4, 5);

test.each([
  '2030-03-14T15:04:05Z',
  '2030-03-14 20:34:05+05:30',
  '2030-03-14 10:04:05.000 -0500 EST',
  '2030/03/14 15:04:05,000',
  '14.03.2030 15:04:05',
  '3/14/2030 3:04:05 PM',
  '14/Mar/2030:16:04:05 +0100',
  'Thu Mar 14 16:04:05 2030 +0100',
  'Mar 14 15:04:05',
  'I0314 15:04:05.000000',
  '15:04:05',
  ...['', '000', '000000', '000000000'].map((zeros) => `${MOMENT / 1000}${zeros}`),
])('reads the time %s', (text) => {
  expect(new Clock(MOMENT - 1000).read(text)).toBeCloseTo(MOMENT, 2);
});

test('owns up to a date that could be read two ways', () => {
  const clock = new Clock();
  expect(clock.read('01/02/2030 00:00')).toBe(Date.UTC(2030, 0, 2));
  expect(clock.guessed).toBe('01/02/2030 00:00');
});

test('reads numbers as each country writes them', () => {
  const cents = fc.integer({ min: -1e10, max: 1e10 });
  fc.assert(
    fc.property(cents, fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'sv-SE'), (value, locale) => {
      const cell = (value / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
      expect(parseNumber(cell, decimalMarkOf([cell]))).toBeCloseTo(value / 100);
    }),
    { seed: 1 },
  );
  expect(['about 7', '#DIV/0!', '1.2.3', '1e999'].map((cell) => parseNumber(cell))).toEqual(
    Array(4).fill(undefined),
  );
});

test.each([
  ['Mar 14 15:04:05 host7 ledger[812]: ERROR disk full', { instance: 'ledger', level: 'error' }],
  ['[pod/ledger-0/main] 2030-03-14T15:04:05Z [warn] disk full', { instance: 'ledger-0', level: 'warning' }],
  ['10.0.0.1 - - [14/Mar/2030:15:04:05 +0000] "GET /a HTTP/1.1" 502 17', { level: 'error' }],
  [`{"level":50,"time":${MOMENT},"msg":"disk full"}`, { level: 'error', message: 'disk full' }],
  ['\x1B[2m2030-03-14T15:04:05Z\x1B[0m \x1B[31mERROR\x1B[0m disk full', { message: 'ERROR disk full' }],
])('reads the line %s', (text, expected) => {
  expect(parseLogLine(text, new Clock(MOMENT))).toMatchObject({ time: MOMENT, ...expected });
});
