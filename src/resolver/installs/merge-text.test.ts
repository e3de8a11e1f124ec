import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeText } from './merge-text.ts';

const SEEDED = { seed: 4, numRuns: 300 };
const text = fc
  .array(fc.constantFrom('a', 'b', 'c', 'd', ''), { maxLength: 10 })
  .map((lines) => lines.join('\n'));

test('when one side is unchanged, or both are alike, the other is the result', () => {
  fc.assert(
    fc.property(text, text, (base, other) => {
      for (const [mine, theirs] of [
        [base, other],
        [other, base],
        [other, other],
      ] as const) {
        expect(mergeText({ base, mine, theirs }, 'mine')).toEqual({ text: other, conflicts: [] });
      }
    }),
    SEEDED,
  );
});

test('the sides are treated alike', () => {
  fc.assert(
    fc.property(text, text, text, (base, a, b) => {
      expect(mergeText({ base, mine: a, theirs: b }, 'mine').text).toBe(
        mergeText({ base, mine: b, theirs: a }, 'theirs').text,
      );
    }),
    SEEDED,
  );
});

test('edits to different lines all apply, however near they are', () => {
  const fate = fc.record({ by: fc.constantFrom('mine', 'theirs', 'nobody'), lines: fc.nat(2) });
  fc.assert(
    fc.property(fc.array(fate, { maxLength: 12 }), (fates) => {
      const after = (...sides: string[]) =>
        fates
          .flatMap(({ by, lines }, index) =>
            sides.includes(by)
              ? Array.from({ length: lines }, (_, n) => `${by} ${index}.${n}`)
              : `line ${index}`,
          )
          .concat('')
          .join('\n');
      const merged = mergeText({ base: after(), mine: after('mine'), theirs: after('theirs') }, 'mine');
      expect(merged).toEqual({ text: after('mine', 'theirs'), conflicts: [] });
    }),
    SEEDED,
  );
});

test('no line that the user wrote is lost: it is in the result, or in a conflict', () => {
  fc.assert(
    fc.property(text, text, text, fc.nat(10), (base, edited, theirs, position) => {
      const mine = edited.split('\n').toSpliced(position, 0, 'precious').join('\n');
      expect(mergeText({ base, mine, theirs }, 'mine').text).toContain('precious');
      expect(JSON.stringify(mergeText({ base, mine, theirs }, 'theirs'))).toContain('precious');
    }),
    SEEDED,
  );
});

test.each([
  ['a\nb\nc', 'a\nmine\nc', 'a\ntheirs\nc'],
  ['a\nb\nc', 'a\nc', 'a\ntheirs\nc'],
  ['a\nc', 'a\nmine\nc', 'a\ntheirs\nc'],
  ['a\nb\nc', 'a\nb\nsame\nc', 'a\nB\nsame\nc'],
])('from %j, %j and %j conflict', (base, mine, theirs) => {
  expect(mergeText({ base, mine, theirs }, 'mine')).toMatchObject({ text: mine, conflicts: [{ line: 2 }] });
});
