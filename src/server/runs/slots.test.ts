import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Slots } from './slots.ts';

test('jobs start in order, and one that leaves the queue frees its place but starts nobody', async () => {
  const slots = new Slots({ concurrency: 1, queue: 3, bodyBytes: 0 });
  const started: string[] = [];
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => {
    const [slot, caller] = [slots.take(), new AbortController()];
    void slot.turn(caller.signal).then(() => caller.signal.aborted || started.push(name));
    return { slot, caller };
  });
  expect(() => slots.take()).toThrow('busy');

  b!.caller.abort();
  b!.slot.release();
  await tick();
  expect(started).toEqual(['a']);
  slots.take().release();

  a!.slot.release();
  await tick();
  expect(started).toEqual(['a', 'c']);
  const idle = slots.idle();
  c!.slot.release();
  d!.slot.release();
  await idle;
  expect(started).toEqual(['a', 'c', 'd']);
});
