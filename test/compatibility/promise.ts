import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';

/**
 * Holds the entries to the list in promised/. `npm test -- compatibility --update` adds new ones to it, and
 * never removes one.
 */
export async function expectPromised(list: string, entries: Iterable<string>) {
  const file = join(packageRoot(), 'test', 'compatibility', 'promised', `${list}.txt`);
  const promised = readFileSync(file, 'utf8').split('\n').filter(Boolean);
  const present = new Set(entries);

  const gone = promised.filter((entry) => !present.has(entry));
  expect(gone, `These are promised in ${list}.txt, and are gone`).toEqual([]);
  const text = `${[...present].sort().join('\n')}\n`;
  await expect(text, 'To promise the new ones for ever, pass --update').toMatchFileSnapshot(file);
}
