import { expect, test } from 'vitest';
import { mergeFiles } from './merge-files.ts';

type Content = string | Buffer | undefined;

function merged(base: Content, mine: Content, theirs: Content) {
  const only = (content: Content) =>
    new Map(content === undefined ? [] : [['a.yaml', { bytes: Buffer.from(content) }]]);
  const { files, conflicts } = mergeFiles(
    { base: only(base), mine: only(mine), theirs: only(theirs) },
    'mine',
  );
  return [files.get('a.yaml')?.bytes.toString(), conflicts.length];
}

test.each<[string, Content, Content, Content, Content]>([
  ['added upstream', undefined, undefined, 'a: 1', 'a: 1'],
  ['deleted upstream', 'a: 1', 'a: 1', undefined, undefined],
  ['deleted by the user', 'a: 1', undefined, 'a: 1', undefined],
  ['only saved by Notepad', 'a: 1\n', Buffer.from('\ufeffa: 1\r\n', 'utf16le'), 'a: 2\n', 'a: 2\n'],
  ['edited with CRLF', 'a: 1\nb: 1\n', '\ufeffa: 2\r\nb: 1\r\n', 'a: 1\nb: 2\n', 'a: 2\r\nb: 2\r\n'],
])('a file %s merges', (_, base, mine, theirs, result) => {
  expect(merged(base, mine, theirs)).toEqual([result, 0]);
});

test.each<[string, Content, Content, Content]>([
  ['edited here and deleted upstream', 'a: 1', 'a: 2', undefined],
  ['deleted here and edited upstream', 'a: 1', undefined, 'a: 2'],
  ['added by both', undefined, 'a: 1', 'a: 2'],
  ['that is binary', '\0\0\na\nb', '\0\0\nA\nb', '\0\0\na\nB'],
  ['to which both add one key', 'a: 1\n', 'b: 1\na: 1\n', 'a: 1\nb: 2\n'],
])("a file %s conflicts, and stays the user's", (_, base, mine, theirs) => {
  expect(merged(base, mine, theirs)).toEqual([mine, 1]);
});
