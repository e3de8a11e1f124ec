import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, looksBinary } from './text-file.ts';

test.each([
  ['UTF-8', (text: string) => Buffer.from(text)],
  ['UTF-8 with a mark', (text: string) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('any text reads back from %s', (_, save) => {
  const text = fc.string({
    unit: fc.constantFrom(
      'a',
      '+',
      '~{',
      '-',
      ' ',
      '\n',
      'é',
      '語',
      '🙂',
      '\x1b',
      'charset=windows-1252',
      'BM',
      '\x01',
    ),
  });
  fc.assert(
    fc.property(text, (one) => decodeText(save(one)) === one),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['caf\xE9', 'latin1', 'café'],
  ['name: caf\xE9 \x80\r\n', 'latin1', 'name: café €\n'],
  ['\x93Gr\xFC\xDFe\x94', 'latin1', '“Grüße”'],
  ['name: a\r\n', 'utf16le', 'name: a\n'],
  [`${'a b\n'.repeat(100_000)}é`, 'utf8', `${'a b\n'.repeat(100_000)}é`],
] as const)('case %# reads as it was meant', (saved, encoding, meant) => {
  expect(decodeText(Buffer.from(saved, encoding))).toBe(meant);
});

test.each([0, 1])('UTF-16 is text wherever its head is cut (%i)', (shift) => {
  expect(looksBinary(Buffer.from(`\uFEFFa${' '.repeat(shift)}${'🙂'.repeat(3000)}`, 'utf16le'))).toBe(false);
});
