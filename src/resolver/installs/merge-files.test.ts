import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { mergeFiles } from './merge-files.ts';
import type { Side } from './merge-text.ts';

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

function byKey(base: string, mine: string, theirs: string, prefer: Side) {
  const [a, b, c] = [base, mine, theirs].map((text) => new Map([['a.yaml', { bytes: Buffer.from(text) }]]));
  const { files, conflicts } = mergeFiles({ base: a!, mine: b!, theirs: c! }, prefer);
  return { text: String(files.get('a.yaml')!.bytes), conflicts: conflicts.map(({ detail }) => detail) };
}

test('of lines that clash, only the key that both changed is chosen, and comments stay', () => {
  const sides = ['a: 1\nb: 1\nc: 1\n', '# Mine\na: 2\nb: 2\nc: 1\n', 'a: 1\nb: 3\nc: 3\n'] as const;
  expect(byKey(...sides, 'mine')).toEqual({
    text: '# Mine\na: 2\nb: 2\nc: 3\n',
    conflicts: ['<<<<<<< yours (b)\n2\n=======\n3\n>>>>>>> new'],
  });
  expect(byKey(...sides, 'theirs').text).toBe('# Mine\na: 2\nb: 3\nc: 3\n');
});

test.each([
  ['tools: [a]', 'tools: [a, b]', 'tools: [a, c]', { tools: ['a', 'c', 'b'] }, 0],
  ['tools: [a, b]', 'tools: [a]', 'tools: [a, b, c]', { tools: ['a', 'c'] }, 0],
  [
    's: [{name: z}]',
    's: [{name: m}, {name: z}]',
    's: [{name: z, x: 1}]',
    { s: [{ name: 'm' }, { name: 'z', x: 1 }] },
    0,
  ],
  ['t: []', 't: [{input: m}]', 't: [{input: o}]', { t: [{ input: 'o' }, { input: 'm' }] }, 0],
  ['args: [-v]', 'args: [-v, --a, "1"]', 'args: [-v, --b, "1"]', { args: ['-v', '--b', '1'] }, 1],
  ['i: "a\\nb\\nc"', 'i: "A\\nb\\nc"', 'i: "a\\nb\\nC"', { i: 'A\nb\nC' }, 0],
  ['m: &x {a: 1}\nn: *x', 'm: &x {a: 2}\nn: *x', 'm: {a: 3}\nn: {a: 1}', { m: { a: 3 }, n: { a: 2 } }, 1],
])('%j with %j and %j merges by key', (base, mine, theirs, value, clashes) => {
  const { text, conflicts } = byKey(base, mine, theirs, 'theirs');
  expect([parse(text), conflicts.length]).toEqual([value, clashes]);
});

test('whichever side is chosen, each key that only one side changed has that change', () => {
  const file = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd', 'e'), fc.integer({ min: 1, max: 3 }));
  const textOf = (values: Record<string, number>) =>
    stringify({
      name: 'x',
      ...Object.fromEntries(Object.entries(values).sort(([a], [b]) => a.localeCompare(b))),
    });
  fc.assert(
    fc.property(file, file, file, fc.constantFrom<Side>('mine', 'theirs'), (base, mine, theirs, prefer) => {
      const { text, conflicts } = byKey(textOf(base), textOf(mine), textOf(theirs), prefer);
      const clashes = (key: string) => new Set([base[key], mine[key], theirs[key]]).size === 3;
      const wanted = (key: string) =>
        clashes(key) ? { mine, theirs }[prefer][key] : mine[key] === base[key] ? theirs[key] : mine[key];
      const keys = ['a', 'b', 'c', 'd', 'e'];
      expect(keys.map((key) => parse(text)[key])).toEqual(keys.map(wanted));
      expect(conflicts).toHaveLength(keys.filter(clashes).length);
    }),
    { seed: 20, numRuns: 300 },
  );
});
