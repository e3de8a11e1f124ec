import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createSource } from '../../source.ts';
import { readFlat } from './flat.ts';

test('what is read without the parser is what the parser reads', () => {
  const piece = fc.constantFrom(
    'a',
    'Read',
    ' ',
    ':',
    '#',
    ',',
    '"',
    "'",
    '\\n',
    '\\',
    '\t',
    'true',
    'Null',
    '[',
    '1',
    '\u00a0',
  );
  const value = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));
  const line = fc.tuple(fc.constantFrom('name', 'tools', ' x'), fc.constantFrom('', '"', "'"), value);
  let read = 0;
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), (lines) => {
      const text = lines.map(([key, quote, written]) => `${key}: ${quote}${written}${quote}\n`).join('');
      const flat = readFlat(createSource(text, 'a.md'), 0, text.length);
      if (!flat) return;
      read++;
      expect(flat.value).toEqual(parse(text));
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(read).toBeGreaterThan(300);
});
