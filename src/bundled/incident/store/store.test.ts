import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sumOf } from '../collections.ts';
import { LogStore } from './logs.ts';
import { ServiceNames } from './services.ts';
import { Timeline } from './timeline.ts';

test('a timeline stays small and exact on each side of its origin', () => {
  fc.assert(
    fc.property(fc.array(fc.integer(), { size: 'large' }), fc.integer(), (times, origin) => {
      const timeline = new Timeline(origin);
      for (const time of times) timeline.add(time);
      const since = sumOf(timeline.buckets(), ([time, count]) => (time >= origin ? count : 0));
      expect(since).toBe(times.filter((time) => time >= origin).length);
      expect(timeline.buckets().length).toBeLessThan(100);
    }),
    { seed: 1 },
  );
});

test('endless different lines neither fill the memory nor crowd out an error', () => {
  const logs = new LogStore();
  const add = (level: 'info' | 'error', message: string) =>
    logs.add({ service: 'a', level, message, origin: { file: 'a.log', line: 1 } }, false, undefined);
  for (let count = 0; count < 5000; count++)
    add('info', count.toString(2).replaceAll('0', 'o').replaceAll('1', 'i'));
  expect(logs.templates().length).toBeLessThan(1500);
  expect(add('error', 'the disk is full').words).toEqual(['the', 'disk', 'is', 'full']);
});

test.each([
  ['ledger-api-7d9c6b5f48-x2kqp', 'ledger-api'],
  ['ledger-2', 'ledger'],
  ['ledger-x2kqp', 'ledger'],
  ['ledger:9090', 'ledger'],
  ['ledger2-search-cache', 'ledger2-search-cache'],
  ['10.0.0.7:9100', '10.0.0.7'],
])('the instance %s belongs to %s', (instance, service) => {
  expect(new ServiceNames().ofInstance(instance)).toBe(service);
});
