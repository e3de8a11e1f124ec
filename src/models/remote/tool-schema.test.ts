import { expect, test } from 'vitest';
import { portableParameters } from './tool-schema.ts';

const TEXT = { type: 'string' };

test('a plain schema stays as it is', () => {
  const plain = {
    type: 'object',
    properties: { enum: TEXT, not: TEXT },
    required: ['not'],
    additionalProperties: false,
  };
  expect(portableParameters(plain)).toEqual(plain);
});

test('an empty schema becomes an object with no properties', () => {
  expect(portableParameters({ $schema: 'any' })).toEqual({ type: 'object', properties: {} });
});

test('every array says what it holds, and values that look like schemas are left alone', () => {
  const list = { type: ['array', 'null'] };
  const properties = { a: { anyOf: [list] }, b: { default: list } };
  expect(portableParameters({ properties }).properties).toEqual({
    a: { anyOf: [{ ...list, items: {} }] },
    b: { default: { type: ['array', 'null'] } },
  });
});

test('alternatives at the root become optional properties', () => {
  const by = (kind: string) => ({ properties: { kind: { const: kind }, [kind]: TEXT }, required: [kind] });
  const allOf = [{ properties: { team: TEXT }, required: ['team'] }];
  expect(portableParameters({ oneOf: [by('id'), by('email')], allOf })).toEqual({
    type: 'object',
    properties: { team: TEXT, kind: { anyOf: [{ const: 'id' }, { const: 'email' }] }, id: TEXT, email: TEXT },
    required: ['team'],
  });
});

test('a reference at the root is written out', () => {
  const $defs = { query: { properties: { id: TEXT }, required: ['id'] } };
  expect(portableParameters({ $ref: '#/$defs/query', $defs })).toEqual({
    type: 'object',
    ...$defs.query,
    $defs,
  });
});

test('a tuple of an older draft is written as the draft of 2020 has it', () => {
  const pair = { type: 'array', items: [TEXT, { type: 'array' }], additionalItems: false };
  expect(portableParameters({ properties: { pair } }).properties).toEqual({
    pair: { type: 'array', prefixItems: [TEXT, { type: 'array', items: {} }], items: {} },
  });
});
