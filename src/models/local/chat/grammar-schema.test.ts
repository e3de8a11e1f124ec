import fc from 'fast-check';
import { expect, it } from 'vitest';
import { schemaProblems } from '../../../parsers/json-schema.ts';
import type { JsonSchema } from '../../../core/json.ts';
import { toGrammarSchema } from './grammar-schema.ts';

const LIMITS = { maxLength: 20, maxItems: 3, maxChoices: 201 };

interface Dialect {
  type?: string;
  oneOf?: Dialect[];
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Dialect>;
  additionalProperties?: Dialect;
  items?: Dialect;
  prefixItems?: Dialect[];
  minItems?: number;
  maxItems?: number;
  minLength?: number;
  maxLength?: number;
}

/** Whatever the library's grammar would let a model write, with its quirks. */
function writable(schema: Dialect): fc.Arbitrary<unknown> {
  const { type, minLength, maxLength, prefixItems = [], minItems = 0, maxItems = 5 } = schema;
  if (schema.oneOf) return fc.oneof(...schema.oneOf.map(writable));
  if ('const' in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (type === 'string') return fc.string({ minLength, maxLength });
  if (type === 'integer' || type === 'number') return fc.integer();
  if (type === 'boolean') return fc.boolean();
  if (type === 'array') {
    const lengths = { minLength: minItems - prefixItems.length, maxLength: maxItems - prefixItems.length };
    const rest = fc.array(writable(schema.items ?? {}), lengths);
    return fc.tuple(fc.tuple(...prefixItems.map(writable)), rest).map((parts) => parts.flat());
  }
  if (type !== 'object') return fc.constant(null);
  if (schema.additionalProperties) return fc.record({ extra: writable(schema.additionalProperties) });
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, writable(field)]);
  return fc.record(Object.fromEntries(fields));
}

function expectOnlyValid(schema: JsonSchema, numRuns: number) {
  const translated = toGrammarSchema(schema, LIMITS);
  for (const value of fc.sample(writable(translated.schema), { seed: 1, numRuns })) {
    expect(schemaProblems(schema, translated.restore(value)), JSON.stringify({ schema, value })).toEqual([]);
  }
}

const { schema: anySchema } = fc.letrec<{ schema: JsonSchema }>((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<JsonSchema>(
      {},
      { type: 'string', minLength: 2, maxLength: 4 },
      { type: ['string', 'null'], description: 'Maybe' },
      { type: 'integer', minimum: 1, maximum: 5 },
      { type: 'number', exclusiveMinimum: 0, maximum: 1 },
      { type: 'boolean' },
      { enum: ['a', 1] },
      { type: 'object' },
    ),
    fc.record({ type: fc.constant('array'), items: tie('schema'), minItems: fc.nat(4) }),
    fc.record({ anyOf: fc.tuple(tie('schema'), fc.constant({ type: 'null' })) }),
    fc.record({
      type: fc.constant('object'),
      properties: fc.record({ a: tie('schema'), b: tie('schema') }),
      required: fc.subarray(['a', 'b']),
    }),
  ),
}));

it('lets a model write only what the original schema accepts', () => {
  fc.assert(
    fc.property(anySchema, (schema) => expectOnlyValid(schema, 8)),
    { seed: 1, numRuns: 150 },
  );
});

const kind = (name: string, extra: string) => ({
  type: 'object',
  properties: { kind: { const: name }, [extra]: { type: 'string' } },
  required: ['kind'],
});

it.each<[string, JsonSchema]>([
  ['a tagged union', { oneOf: [kind('cat', 'purr'), kind('dog', 'bark')] }],
  ['a tuple', { type: 'array', prefixItems: [{ type: 'boolean' }, { type: 'string' }], items: false }],
  [
    'allOf',
    {
      definitions: { cat: kind('cat', 'purr') },
      allOf: [{ $ref: '#/definitions/cat' }, { required: ['purr'] }],
    },
  ],
  [
    'a tree',
    { type: 'object', properties: { parts: { type: 'array', items: { $ref: '#' } } }, required: ['parts'] },
  ],
  ['a map', { type: 'object', additionalProperties: kind('cat', 'purr') }],
])('handles %s', (_, schema) => expectOnlyValid(schema, 50));

it('bounds strings and lists only when asked, and keeps descriptions', () => {
  const schema = { type: 'array', description: 'Names', items: { type: 'string', maxLength: 100_000 } };
  expect(toGrammarSchema(schema, { maxChoices: 1 }).schema).toEqual({ ...schema, items: { type: 'string' } });
  expect(toGrammarSchema(schema, LIMITS).schema).toMatchObject({ maxItems: 3, items: { maxLength: 20 } });
});

it('stays small when every definition refers to every other', () => {
  const names = Array.from({ length: 12 }, (_, index) => `d${index}`);
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]));
  const $defs = Object.fromEntries(names.map((name) => [name, { type: 'object', properties }]));
  expect(JSON.stringify(toGrammarSchema({ $defs, properties }, LIMITS).schema).length).toBeLessThan(200_000);
});
