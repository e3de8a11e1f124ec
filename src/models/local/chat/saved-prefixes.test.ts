import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sandbox } from '../../../../test/support/sandbox.ts';
import type { Sequence } from '../runtime/llama-types.ts';
import { openSavedPrefixes, type PrefixStore } from './saved-prefixes.ts';

const sequence = {
  saveStateToFile: async (file: string) => writeFileSync(file, '"state"'),
  loadStateFromFile: async (file: string) => JSON.parse(readFileSync(file, 'utf8')),
} as unknown as Sequence;

function store() {
  const folder = sandbox().path('prefixes');
  const open = (more: Partial<PrefixStore> = {}) =>
    openSavedPrefixes({ folder, model: 'a', holdsSecret: (tokens) => tokens.includes(666), ...more });
  return { open, files: () => readdirSync(folder).map((name) => join(folder, name)) };
}

it('restores a prefix only for the same tokens and model, and saves none with a secret', async () => {
  const { open, files } = store();
  expect([await open().save(sequence, [1, 2]), await open().save(sequence, [1, 666])]).toEqual([true, false]);
  expect(files()).toHaveLength(1);
  expect(await open().restore(sequence, [1, 2])).toBe(true);
  expect(await open().restore(sequence, [1, 3])).toBe(false);
  expect(await open({ model: 'b' }).restore(sequence, [1, 2])).toBe(false);
});

it('throws a damaged one away', async () => {
  const { open, files } = store();
  await open().save(sequence, [1]);
  writeFileSync(files()[0], '"sta');
  expect(await open().restore(sequence, [1])).toBe(false);
  expect(files()).toEqual([]);
});

it('keeps within its room by dropping what was used longest ago', async () => {
  const { open, files } = store();
  const saved = open({ maxBytes: 14 });
  for (const token of [1, 2]) await saved.save(sequence, [token]);
  for (const file of files()) utimesSync(file, 1, 1);
  await saved.restore(sequence, [1]);
  await saved.save(sequence, [3]);
  expect(await Promise.all([1, 2, 3].map((token) => saved.restore(sequence, [token])))).toEqual([
    true,
    false,
    true,
  ]);
});
