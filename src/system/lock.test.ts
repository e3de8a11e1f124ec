import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { sandbox } from '../../test/support/sandbox.ts';
import { withLock } from './lock.ts';

function plantTicket(path: string, ticket: string, ageSeconds = 0) {
  mkdirSync(`${path}.lock`, { recursive: true });
  writeFileSync(`${path}.lock/${ticket}`, '');
  utimesSync(`${path}.lock/${ticket}`, Date.now() / 1000 - ageSeconds, Date.now() / 1000 - ageSeconds);
}

test('holders take turns, a failure lets go, and nothing is left', async () => {
  const box = sandbox();
  let count = 0;
  const add = async () => {
    const seen = count;
    await sleep(1);
    count = seen + 1;
    throw new Error('Failed.');
  };
  await Promise.allSettled(Array.from({ length: 10 }, () => withLock(box.path('a'), add)));
  expect([count, readdirSync(box.dir)]).toEqual([10, []]);
});

test('the lock of a process that has ended is taken without waiting', async () => {
  const path = sandbox().path('a');
  const [ticket] = await withLock(path, async () => readdirSync(`${path}.lock`));
  plantTicket(path, ticket!.replace(`.${process.pid}.`, `.${spawnSync(process.execPath, ['-v']).pid}.`));
  expect(await withLock(path, async () => 'held', 0)).toBe('held');
});

test("another machine's lock holds until it goes stale", async () => {
  const path = sandbox().path('a');
  plantTicket(path, 'elsewhere.999999.x');
  await expect(withLock(path, async () => {}, 0)).rejects.toMatchObject({ code: 'timed_out' });
  plantTicket(path, 'elsewhere.999999.x', 60);
  expect(await withLock(path, async () => 'held', 0)).toBe('held');
});
