import { expect, test } from 'vitest';
import type { Extraction } from '../../core/findings.ts';
import type { ToolContext } from '../../core/tool.ts';
import { diffSignals } from './signals.ts';

async function read(input: string) {
  const { signals, notes } = (await diffSignals({ input }, {
    attachments: [],
  } as unknown as ToolContext)) as Extraction;
  const added = signals.filter(({ kind }) => kind === 'added');
  return { added: added.map(({ source, text }) => `${source.file}:${source.line} ${text}`), notes };
}

const NEXT_FILE = '--- a/n\n+++ b/n\n@@ -1 +1 @@\n-p\n+q';

test.each([
  ['has counts that are too high', '@@ -5,9 +5,9 @@\n a\n-b\n+B\n', 'm:6 +B'],
  ['has counts that are too low', '@@ -5 +5 @@\n a\n\n-b\n+B\n', 'm:7 +B'],
  ['held a lone carriage return', '@@ -5,2 +5,2 @@\n a\nrest of a\n-b\n+B\n', 'm:6 +B'],
])('a hunk that %s is read with a note, and so is the next file', async (_, hunk, added) => {
  expect(await read(`--- a/m\n+++ b/m\n${hunk}${NEXT_FILE}`)).toEqual({
    added: [added, 'n:1 +q'],
    notes: [expect.stringContaining('edited or cut short')],
  });
});

test('what follows a whole hunk in a log or a mail is not part of it', async () => {
  const log = `${NEXT_FILE}\n\ncommit 1f\n\n    - why\n\n${NEXT_FILE}\n-- \n2.39.5\n`;
  expect(await read(log)).toEqual({ added: ['n:1 +q', 'n:1 +q'], notes: [] });
});

test.each([
  ['a/src/m', 'b/src/m', 'src/m'],
  ['i/src/m', 'w/src/m', 'src/m'],
  ['b/m', 'b/m', 'b/m'],
  ['/dev/null', 'b/src/m', 'src/m'],
])('a change from %s to %s is in %s', async (from, to, file) => {
  expect((await read(`--- ${from}\n+++ ${to}\n@@ -1 +1 @@\n-a\n+b`)).added).toEqual([`${file}:1 +b`]);
});
