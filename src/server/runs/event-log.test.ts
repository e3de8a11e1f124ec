import { expect, test } from 'vitest';
import { EventLog } from './event-log.ts';

const never = new AbortController().signal;

test('a reader that falls far behind costs bounded memory, hears of the gap, and still gets the end', async () => {
  const log = new EventLog();
  const reader = log.follow(0, never);
  log.add('first');
  expect((await reader.next()).value).toEqual({ id: 1, data: '"first"', at: expect.any(Number) });
  for (let count = 0; count < 300; count++) log.add('x'.repeat(100_000));
  log.add('last');
  log.end();
  expect(log.size).toBeLessThan(9 * 1024 ** 2);

  const rest = [];
  for await (const event of reader) rest.push(event);
  expect(JSON.parse(rest[0]!.data)).toMatchObject({ type: 'warning' });
  expect(rest.at(-1)).toEqual({ id: 302, data: '"last"', at: expect.any(Number) });
  expect(rest[1]!.id).toBe(302 - (rest.length - 2));
});

test('a reader that waits wakes for an event, and ends when its caller goes', async () => {
  const log = new EventLog();
  const caller = new AbortController();
  const reader = log.follow(0, caller.signal);
  const first = reader.next();
  log.add('late', 7);
  expect((await first).value).toEqual({ id: 7, data: '"late"', at: expect.any(Number) });
  const second = reader.next();
  caller.abort();
  expect((await second).done).toBe(true);
});
