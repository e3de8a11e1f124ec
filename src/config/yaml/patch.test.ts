import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { patchYaml } from './patch.ts';

test('comments, and the layout of untouched lines, stay', () => {
  const text = [
    '# Ours',
    'name:    desk   # aligned',
    'limits: { steps: 3 }',
    'description: Old # why',
    'tools:',
    '  # the first',
    '  - a',
    '  - b # the second',
    '',
  ].join('\n');
  const before = parse(text);
  expect(patchYaml(text, before, { ...before, description: 'New', tools: ['a', 'b', 'c'] })).toBe(
    `${text.replace('Old', 'New')}  - c\n`,
  );
});

test('indents of four, folded text and blank lines stay', () => {
  const text =
    'name: desk\n\n\ndescription: >\n    One line\n    folded.\nlimits:\n    steps: 3\n    depth: 1\ntools:\n    - a\n';
  const before = parse(text);
  expect(patchYaml(text, before, { ...before, tools: ['a', 'b'] })).toBe(`${text}    - b\n`);
});

test('the patched text always reads as the new value', () => {
  const words = fc.string({ unit: fc.constantFrom('a', ' ', '\n', ':', '#', '-', '"', '1'), maxLength: 8 });
  const part = fc.record(
    { name: fc.constantFrom('a', 'b', 'c'), description: words },
    { requiredKeys: ['name'] },
  );
  const agent = fc.record(
    {
      name: words,
      instruction: words,
      tools: fc.array(words, { maxLength: 3 }),
      sub_agents: fc.array(part, { maxLength: 3 }),
    },
    { requiredKeys: ['name'] },
  );
  fc.assert(
    fc.property(agent, agent, (first, after) => {
      const text = stringify(first);
      expect(parse(patchYaml(text, parse(text), after))).toEqual(after);
    }),
    { seed: 1, numRuns: 100 },
  );
});
