import { expect, it } from 'vitest';
import { fixedThreads, freeCores } from './threads.ts';

it.each([
  ['an idle machine', 800, 0, 4],
  ['its own work', 0, 800, 4],
  ['a little other work', 0, 760, 4],
  ['one busy neighbour', 0, 600, 3],
  ['a crowded machine', 0, 60, 1],
  ['more cores than it may use', 3000, 200, 4],
])('leaves the right number of threads for %s', (_, idle, own, threads) => {
  expect(freeCores({ at: 0, idle: 5, own: 0 }, { at: 200, idle: 5 + idle, own }, 4)).toBe(threads);
});

it('uses every core where the system reports no times', () => {
  expect(freeCores({ at: 0, idle: 0, own: 0 }, { at: 200, idle: 0, own: 10 }, 4)).toBe(4);
});

it('reads MUSTER_THREADS', () => {
  expect(fixedThreads({})).toBeUndefined();
  expect(fixedThreads({ MUSTER_THREADS: ' 6 ' })).toBe(6);
  for (const bad of ['0', '-1', '1.5', 'all'])
    expect(() => fixedThreads({ MUSTER_THREADS: bad })).toThrow(bad);
});
