import { stemmer } from 'stemmer';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Finding } from '../../core/findings.ts';
import { aggregate as aggregateWith } from './aggregator.ts';
import { selectSignals } from './briefing.ts';
import { judge } from './judge.ts';
import { StructuredMemory } from './memory.ts';
import { cutIntoPassages } from './passages.ts';

const aggregate = (all: Parameters<typeof aggregateWith>[0]) => aggregateWith(all, stemmer);

function finding(label: string, more: Partial<Finding> = {}): Finding {
  return { label, description: '', confidence: 0.6, severity: 'low', signals: ['sig_001'], ...more };
}

function memoryOf(...texts: string[]) {
  const memory = new StructuredMemory();
  for (const text of texts) memory.add({ text, source: { file: 'f' } });
  return memory;
}

describe('the aggregator', () => {
  const groups = (a: Finding, b: Finding) =>
    aggregate([
      { agent: 'a', finding: a },
      { agent: 'b', finding: b },
    ]).length;
  const elsewhere = { signals: ['sig_002'] };

  test.each([
    ['pool exhausted', 'Exhaustion of the pool', elsewhere],
    ['SQL injection', 'SQL injection in login', {}],
    ['连接池耗尽', '连接池耗尽', elsewhere],
  ])('merges "%s" and "%s"', (a, b, more) => {
    expect(groups(finding(a), finding(b, more))).toBe(1);
  });

  test.each([
    ['DB', 'DB pool is healthy'],
    ['pool exhausted', "pool isn't exhausted"],
    ['DB pool is healthy', 'DB pool is exhausted'],
    ['SQL injection', 'Missing null check'],
  ])('keeps "%s" and "%s" apart, on the same evidence or the same subject', (a, b) => {
    expect(groups(finding(a), finding(b))).toBe(2);
    expect(groups(finding(a, { subject: 'db' }), finding(b, { subject: 'db', ...elsewhere }))).toBe(2);
  });

  test('one subject and one piece of evidence make one finding, which keeps both wordings', () => {
    const ranked = aggregate([
      { agent: 'a', finding: finding('Out of connections', { subject: 'db', confidence: 0.8 }) },
      { agent: 'b', finding: finding('Pool saturation', { subject: 'DB', description: 'Raise it.' }) },
    ]);
    const others = [{ label: 'Pool saturation', description: 'Raise it.' }];
    expect(ranked).toMatchObject([{ label: 'Out of connections', other_wordings: others }]);
    expect(groups(finding('pool full', { subject: 'db' }), finding('pool not full', { subject: 'db' }))).toBe(
      2,
    );
  });

  test('a label that only names the thing stays apart, even on one subject and one piece of evidence', () => {
    expect(groups(finding('DB', { subject: 'db' }), finding('DB pool is healthy', { subject: 'db' }))).toBe(
      2,
    );
  });

  test('keeps the same words about two subjects apart', () => {
    expect(groups(finding('slow', { subject: 'cart' }), finding('slow', { subject: 'search' }))).toBe(2);
  });

  test('a member that repeats itself gets no bonus, and a second member gives one', () => {
    const thrice = Array.from({ length: 3 }, () => ({ agent: 'a', finding: finding('leak') }));
    expect(aggregate(thrice)).toMatchObject([{ confidence: 0.6, contributing_agents: ['a'] }]);
    const seconded = aggregate([
      ...thrice,
      { agent: 'b', finding: finding('leak', { confidence: 0.2, ...elsewhere }) },
    ]);
    expect(seconded).toMatchObject([
      { confidence: 0.7, contributing_agents: ['a', 'b'], signals: ['sig_001', 'sig_002'] },
    ]);
  });

  test('the cap does not flatten the ranking', () => {
    const from = (agents: string, label: string, confidence: number) =>
      agents.split('').map((agent) => ({ agent, finding: finding(label, { confidence }) }));
    const ranked = aggregate([...from('ab', 'alpha', 0.99), ...from('abcd', 'omega', 0.9)]);
    expect(ranked.map(({ label, confidence }) => [label, confidence])).toEqual([
      ['omega', 1],
      ['alpha', 1],
    ]);
  });

  test('the order of members and findings changes nothing, and no evidence is lost', () => {
    const contribution = fc.record({
      agent: fc.constantFrom('a', 'b', 'c'),
      finding: fc.record({
        label: fc
          .array(fc.constantFrom('pool', 'slow', 'disk', 'not', 'full'), { minLength: 1, maxLength: 3 })
          .map((words) => words.join(' ')),
        description: fc.constantFrom('x', 'y'),
        confidence: fc.constantFrom(0.3, 0.9, 1),
        severity: fc.constantFrom('low' as const, 'high' as const),
        signals: fc.subarray(['sig_001', 'sig_002', 'sig_003'], { minLength: 1 }),
        subject: fc.constantFrom(undefined, 'db', 'DB', 'api'),
      }),
    });
    const pair = fc
      .array(contribution, { maxLength: 40 })
      .chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
    const property = fc.property(pair, ([all, shuffled]) => {
      const ranked = aggregate(all);
      expect(aggregate(shuffled)).toEqual(ranked);
      expect(new Set(ranked.flatMap(({ signals }) => signals))).toEqual(
        new Set(all.flatMap((one) => one.finding.signals)),
      );
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});

describe('the judge', () => {
  const memory = memoryOf('The pool is\n  exhausted.', 'Disk at 40%');

  test.each([
    [{ signals: [] }, 'cites no signal'],
    [{ signals: ['sig_001', 'sig_009'] }, 'does not exist: sig_009'],
    [{ quote: 'Disk at 40%' }, 'quote does not stand'],
    [{ confidence: 1.2 }, 'confidence'],
    [{ confidence: Number.NaN }, 'confidence'],
    [{ label: ' ' }, 'no label'],
  ])('drops %j with its reason, and keeps the sound sibling', (fault, reason) => {
    const sound = finding('sound', { quote: 'pool is exhausted' });
    expect(judge({ findings: [finding('bad', fault), sound] }, memory)).toEqual({
      findings: [sound],
      dropped: [{ label: expect.any(String), reason: expect.stringContaining(reason) }],
    });
  });

  test('no uncited finding survives, whatever a member returns', () => {
    const signals = fc.oneof(fc.jsonValue(), fc.subarray(['sig_001', 'sig_002', 'sig_003', '__proto__', '']));
    const claims = fc.array(
      fc.oneof(
        fc.jsonValue(),
        signals.map((cited) => ({ ...finding('x'), signals: cited })),
      ),
    );
    let survivors = 0;
    const property = fc.property(claims, (findings) => {
      const verdict = judge({ findings }, memory);
      expect(verdict.findings.length + verdict.dropped.length).toBe(findings.length);
      for (const kept of verdict.findings) expect(kept.signals.join()).toMatch(/^sig_00[12](,sig_002)?$/);
      survivors += verdict.findings.length;
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
    expect(survivors).toBeGreaterThan(0);
  });
});

describe('signals', () => {
  test('memory hands out copies', () => {
    const memory = memoryOf('fact');
    memory.signals()[0].source.file = 'changed';
    expect(memory.signals()).toEqual([{ id: 'sig_001', text: 'fact', source: { file: 'f' } }]);
  });

  test('passages lose no text, and each starts on the line that it names', () => {
    const line = fc.oneof(
      fc.constant(''),
      fc.lorem(),
      fc.lorem({ maxCount: 400, mode: 'sentences' }),
      fc.constant('😀'.repeat(700)),
    );
    const property = fc.property(fc.array(line), (lines) => {
      const passages = cutIntoPassages(lines.join('\n'), 'f');
      expect(
        passages
          .map(({ text }) => text)
          .join('')
          .replaceAll('\n', ''),
      ).toBe(lines.join(''));
      for (const { text, source } of passages) expect(lines[source.line! - 1]).toContain(text.split('\n')[0]);
    });
    fc.assert(property, { seed: 5, numRuns: 50 });
  });

  test('the heaviest that fit are chosen, in their first order', () => {
    const signals = [0.1, 0.5, 0.9].map((weight, index) => ({
      id: `s${index}`,
      text: 'x'.repeat(290),
      source: { file: 'f' },
      weight,
    }));
    expect(selectSignals(signals, 250).map(({ id }) => id)).toEqual(['s1', 's2']);
  });
});
