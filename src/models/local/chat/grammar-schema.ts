// node-llama-cpp builds a grammar from a dialect of JSON Schema: `anyOf` and an untyped value become
// `null`, every property is required, and bounds on numbers are ignored. This translates into it.
import { asText, isObject, type JsonObject, type JsonSchema } from '../../../core/json.ts';

export interface GrammarLimits {
  /** For a model that would never close a string or a list by itself. */
  maxLength?: number;
  maxItems?: number;
  /** A bounded number becomes a choice among at most this many values. */
  maxChoices: number;
}

/** llama.cpp refuses a grammar that counts much further. */
const MAX_REPETITIONS = 1000;
/** How often a definition may occur inside itself. */
const MAX_RECURSION = 2;
/** Definitions that refer to each other multiply when they are written out. */
const MAX_PARTS = 2000;
const FORMATS = new Set(['date', 'time', 'date-time']);
const SCALARS = ['string', 'number', 'boolean', 'null'];
const NULL: JsonSchema = { type: 'null' };

interface Scope {
  root: JsonSchema;
  limits: GrammarLimits;
  /** Those that lead to this part. */
  references: string[];
  written: { parts: number };
}

/** A schema in the dialect, and the way back from a value of it to a value of the original. */
export interface GrammarSchema {
  schema: JsonSchema;
  restore: (value: unknown) => unknown;
}

const plain = (schema: JsonSchema): GrammarSchema => ({ schema, restore: (value) => value });
const numeric = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  if (!a.properties && !b.properties) return { ...a, ...b };
  const properties = { ...objectOf(a.properties), ...objectOf(b.properties) };
  return { ...a, ...b, properties, required: [...listOf(a.required), ...listOf(b.required)] };
}

function follow(root: JsonSchema, reference: string): JsonSchema {
  const keys = reference.split('/').slice(1);
  return keys.reduce(
    (schema, key) => objectOf(schema[key.replaceAll('~1', '/').replaceAll('~0', '~')]),
    root,
  );
}

function counts(least: unknown, most: unknown, fallback: number | undefined): [number?, number?] {
  const min = numeric(least) && Math.min(Number(least), MAX_REPETITIONS);
  const max = Math.min(numeric(most) ?? Infinity, fallback ?? Infinity);
  return [min, max > MAX_REPETITIONS ? undefined : Math.max(max, min ?? 0)];
}

function translateNumber(schema: JsonSchema, type: string, { maxChoices }: GrammarLimits): JsonSchema {
  const low = numeric(schema.minimum) ?? numeric(schema.exclusiveMinimum) ?? -Infinity;
  const high = numeric(schema.maximum) ?? numeric(schema.exclusiveMaximum) ?? Infinity;
  const step = numeric(schema.multipleOf) ?? (type === 'integer' ? 1 : high - low > 1 ? 0.1 : 0.01);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  if (!(count >= 1 && count <= maxChoices)) return { type };
  const values = Array.from({ length: count }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
  return {
    enum: values.filter((value) => value !== schema.exclusiveMinimum && value !== schema.exclusiveMaximum),
  };
}

function translateArray(schema: JsonSchema, scope: Scope): GrammarSchema {
  const items = translate(schema.items, scope);
  const prefix = listOf(schema.prefixItems).map((item) => translate(item, scope));
  const isClosed = schema.items === false || (schema.items !== undefined && items.schema.type === 'null');
  const least = Math.max(numeric(schema.minItems) ?? 0, prefix.length);
  const [minItems, maxItems] = counts(least, isClosed ? least : schema.maxItems, scope.limits.maxItems);
  const prefixItems = prefix.length > 0 ? prefix.map((item) => item.schema) : undefined;
  return {
    schema: { type: 'array', items: items.schema, prefixItems, minItems: minItems || undefined, maxItems },
    restore: (value) =>
      Array.isArray(value) ? value.map((item, index) => (prefix[index] ?? items).restore(item)) : value,
  };
}

/** An optional property may be `null`, which stands for leaving it out. */
function translateObject(schema: JsonSchema, scope: Scope): GrammarSchema {
  const required = listOf(schema.required).map(asText);
  const declared = objectOf(schema.properties);
  const names = new Set([...Object.keys(declared), ...required]);
  const fields = new Map([...names].map((name) => [name, translate(declared[name], scope)]));
  const properties = [...fields].map(([name, { schema: field }]) => {
    const { description, ...rest } = field;
    return [name, required.includes(name) ? field : { description, oneOf: [rest, NULL] }];
  });
  const isOpen = names.size === 0 && !schema.properties && schema.additionalProperties !== false;
  const extra = isOpen ? translate(schema.additionalProperties, scope) : undefined;
  return {
    schema: {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(extra && { additionalProperties: extra.schema, maxProperties: scope.limits.maxItems }),
    },
    restore(value) {
      if (!isObject(value)) return value;
      const kept = Object.entries(value).filter(
        ([name, item]) => item !== null || !fields.has(name) || required.includes(name),
      );
      return Object.fromEntries(
        kept.map(([name, item]) => [name, (fields.get(name) ?? extra)?.restore(item) ?? item]),
      );
    },
  };
}

function translateChoice(options: JsonSchema[], scope: Scope): GrammarSchema {
  const choices = options.map((option) => translate(option, scope));
  const fits = ({ schema }: GrammarSchema, value: unknown): boolean => {
    if (!isObject(value)) return Array.isArray(value) && schema.type === 'array';
    const fields = Object.entries(objectOf(schema.properties));
    const isMet = ([name, field]: [string, unknown]): boolean =>
      name in value && (objectOf(field).const ?? value[name]) === value[name];
    return fields.length === Object.keys(value).length && fields.every(isMet);
  };
  return {
    schema: { oneOf: choices.map(({ schema }) => schema) },
    restore: (value) => choices.find((choice) => fits(choice, value))?.restore(value) ?? value,
  };
}

/** Any JSON value, as far as two levels deep. */
function anyValue(limits: GrammarLimits, depth = 2): JsonSchema {
  const scalars = SCALARS.map((type) =>
    type === 'string' ? { type, maxLength: limits.maxLength } : { type },
  );
  if (depth === 0) return { oneOf: scalars };
  const inner = anyValue(limits, depth - 1);
  const list = { type: 'array', items: inner, maxItems: limits.maxItems };
  return {
    oneOf: [
      ...scalars,
      list,
      { type: 'object', additionalProperties: inner, maxProperties: limits.maxItems },
    ],
  };
}

function translateShape(schema: JsonSchema, scope: Scope): GrammarSchema {
  if (++scope.written.parts > MAX_PARTS) return plain(NULL);
  const { $ref, allOf, anyOf, oneOf, ...rest } = schema;
  if (typeof $ref === 'string') {
    if (scope.references.filter((seen) => seen === $ref).length > MAX_RECURSION) return plain(NULL);
    const inner = { ...scope, references: [...scope.references, $ref] };
    return translateShape(merge(follow(scope.root, $ref), rest), inner);
  }
  if (Array.isArray(allOf)) {
    const parts = allOf
      .map(objectOf)
      .map((part) => (typeof part.$ref === 'string' ? follow(scope.root, part.$ref) : part));
    return translateShape(parts.reduce(merge, rest), scope);
  }
  if ('const' in schema) return plain({ const: schema.const });
  if (Array.isArray(schema.enum)) return plain({ enum: schema.enum });
  const options =
    anyOf ?? oneOf ?? (Array.isArray(schema.type) && schema.type.map((type: unknown) => ({ type })));
  if (Array.isArray(options)) {
    const shared = { ...rest, description: undefined };
    return translateChoice(
      options.map((option) => merge(shared, objectOf(option))),
      scope,
    );
  }

  const type = schema.type ?? (schema.properties ? 'object' : schema.items ? 'array' : undefined);
  if (type === 'object') return translateObject(schema, scope);
  if (type === 'array') return translateArray(schema, scope);
  if (type === 'integer' || type === 'number') return plain(translateNumber(schema, type, scope.limits));
  if (type === 'boolean' || type === 'null') return plain({ type });
  if (type !== 'string') return plain(anyValue(scope.limits));
  if (FORMATS.has(asText(schema.format))) return plain({ type, format: schema.format });
  const [minLength, maxLength] = counts(schema.minLength, schema.maxLength, scope.limits.maxLength);
  return plain({ type, minLength, maxLength });
}

/** A tool's schema is also its documentation in the prompt, so descriptions are kept. */
function translate(value: unknown, scope: Scope): GrammarSchema {
  const { description } = objectOf(value);
  const translated = translateShape(objectOf(value), scope);
  return description ? { ...translated, schema: { description, ...translated.schema } } : translated;
}

export function toGrammarSchema(root: JsonSchema, limits: GrammarLimits): GrammarSchema {
  const translated = translate(root, { root, limits, references: [], written: { parts: 0 } });
  // The copy has no keys whose value is `undefined`.
  return { ...translated, schema: JSON.parse(JSON.stringify(translated.schema)) as JsonSchema };
}
