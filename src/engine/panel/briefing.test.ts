import { expect, test } from 'vitest';
import { schemaProblems } from '../../parsers/json-schema.ts';
import { findingsSchemaFor } from './briefing.ts';

const signalsOf = (...texts: string[]) =>
  texts.map((text, at) => ({ id: `s${at}`, text, source: { file: 'a' } }));

test.each([
  ['s0', 'return a / b;', true],
  ['s0', 'a / b;', true],
  ['s1', '', true],
  ['s0', 'return a / c;', false],
  ['s2', 'return a / b;', false],
])('a finding that cites %s and quotes %j can be written: %s', (id, quote, can) => {
  const schema = findingsSchemaFor(signalsOf('+  return a / b;', '}'))!;
  const finding = { signals: [id], quote, label: 'Zero', description: '', severity: 'low', confidence: 1 };
  expect(schemaProblems(schema, { findings: [finding] }).length === 0).toBe(can);
});

test('a part of a long passage may be quoted freely', () => {
  expect(findingsSchemaFor(signalsOf('word '.repeat(100)))).toBeUndefined();
});
