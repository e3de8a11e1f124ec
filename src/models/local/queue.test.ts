import { setImmediate as tick } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { createQueue } from './queue.ts';

it('releases a cancelled caller at once, and starts the next only when the work has ended', async () => {
  const queue = createQueue();
  const started: string[] = [];
  const cancel = new AbortController();
  let finish = () => {};
  const running = queue(() => new Promise<void>((resolve) => (finish = resolve)), cancel.signal);
  const waiting = queue(async () => started.push('cancelled'), cancel.signal);
  const next = queue(async () => started.push('next'));
  await tick();

  cancel.abort(new Error('stop'));
  await expect(running).rejects.toThrow('stop');
  await expect(waiting).rejects.toThrow('stop');
  expect(started).toEqual([]);
  finish();
  await next;
  expect(started).toEqual(['next']);
});

it('goes on after a failure', async () => {
  const queue = createQueue();
  await expect(queue(() => Promise.reject(new Error('no')))).rejects.toThrow('no');
  expect(await queue(async () => 1)).toBe(1);
});
