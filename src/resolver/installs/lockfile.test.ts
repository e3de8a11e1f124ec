import fc from 'fast-check';
import { compare } from 'semver';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { reconcile } from './restore.ts';
import { formatLockfile, parseLockfile, type Pins } from './lockfile.ts';

const SEEDED = { seed: 4, numRuns: 100 };
const pin = fc.record({
  version: fc.tuple(fc.nat(11), fc.nat(11), fc.nat(2)).map((parts) => parts.join('.')),
  range: fc.constantFrom('*', '^1.0.0', '>=1 <3'),
  registry: fc.constantFrom('team', 'other'),
  address: fc.string({ unit: 'grapheme' }),
  hash: fc.constantFrom('a', '0').map((digit) => `sha256-${digit.repeat(64)}`),
});
const name = fc.constantFrom('a', 'B', 'billing-agent', '12', 'true', '__proto__', 'format', 'café');
const pins = fc
  .array(fc.tuple(name, pin))
  .map((entries): Pins => new Map(entries.map(([key, value]) => [key, { ...value }])));

test('what is written is read back, whatever order it was pinned in, and is YAML', () => {
  fc.assert(
    fc.property(pins, (written) => {
      const text = formatLockfile(written);
      const { entries, problems } = parseLockfile(text);
      expect([new Map(entries), problems]).toEqual([written, []]);
      for (const [key, value] of written)
        expect(parseLockfile(text, key).entries).toContainEqual([key, value]);
      expect(formatLockfile(new Map([...written].reverse()))).toBe(text);
      expect(Object.keys(parse(text).agents ?? {})).toHaveLength(written.size);
    }),
    SEEDED,
  );
});

test("a conflict is noticed, and mending keeps each side's agents at the later version", () => {
  fc.assert(
    fc.property(pins, pins, pins, (ours, ancestor, theirs) => {
      const text = `<<<<<<< HEAD\n${formatLockfile(ours)}||||||| base\n${formatLockfile(ancestor)}=======\n${formatLockfile(theirs)}>>>>>>> b\n`;
      const { entries, problems } = parseLockfile(text);
      expect(problems[0]).toMatchObject({ line: 1, kind: 'marker' });
      const mended = reconcile(entries);
      expect(new Set(mended.keys())).toEqual(new Set([...ours.keys(), ...theirs.keys()]));
      for (const [key, { version }] of [...ours, ...theirs])
        expect(compare(mended.get(key)!.version, version)).not.toBe(-1);
    }),
    SEEDED,
  );
});

test('a line that is cut short is a problem, never a pin', () => {
  fc.assert(
    fc.property(name, pin, fc.integer({ min: 2, max: 100 }), (key, value, cut) => {
      const { entries, problems } = parseLockfile(formatLockfile(new Map([[key, value]])).slice(0, -cut));
      expect([entries, problems.length]).toEqual([[], 1]);
    }),
    SEEDED,
  );
});

test('a newer format is refused', () => {
  expect(() => parseLockfile('format: 2\n')).toThrow('has format 2');
});
