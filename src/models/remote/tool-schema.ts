// Providers take less than JSON Schema allows. What is loosened here is still checked when the tool is called.
import { isObject, type JsonObject, type JsonSchema } from '../../core/json.ts';

const COMBINATORS = ['allOf', 'anyOf', 'oneOf'];
const REFUSED_AT_ROOT = new Set([...COMBINATORS, 'enum', 'const', 'not', '$schema', '$ref']);
const HOLDS_SCHEMAS = new Set([...COMBINATORS, 'items', 'prefixItems', 'additionalProperties']);
const HOLDS_NAMED_SCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);

const adapted = new WeakMap<JsonSchema, JsonSchema>();

function mapValues(object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** Providers refuse an array that does not say what it holds, and a tuple as drafts before 2020 write it. */
function withItems(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withItems);
  if (!isObject(schema)) return schema;
  const copy = mapValues(schema, (value, keyword) => {
    if (HOLDS_NAMED_SCHEMAS.has(keyword) && isObject(value)) return mapValues(value, withItems);
    return HOLDS_SCHEMAS.has(keyword) ? withItems(value) : value;
  });
  if (Array.isArray(copy.items)) {
    const { items: prefixItems, additionalItems, ...rest } = copy;
    return { ...rest, prefixItems, items: isObject(additionalItems) ? withItems(additionalItems) : {} };
  }
  if ([schema.type].flat().includes('array')) copy.items ??= {};
  return copy;
}

/** The schema with the definition that it refers to, if any, written out. */
function resolved(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const [, section = '', name = ''] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(String(schema.$ref)) ?? [];
  const definitions = root[section];
  const target = isObject(definitions) ? definitions[name] : undefined;
  return isObject(target) ? { ...target, ...schema } : schema;
}

function branchesOf(schema: JsonSchema, combinator: string): JsonSchema[] {
  return [schema[combinator]]
    .flat()
    .filter(isObject)
    .map((branch) => resolved(branch, schema));
}

/** A property that the branches define differently may take any of those forms. */
function mergedProperties(schemas: JsonSchema[]): JsonObject {
  const forms = new Map<string, Map<string, unknown>>();
  for (const { properties } of schemas) {
    for (const [name, form] of Object.entries(isObject(properties) ? properties : {})) {
      forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form));
    }
  }
  return Object.fromEntries(
    Array.from(forms, ([name, distinct]) => {
      const anyOf = [...distinct.values()];
      return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
    }),
  );
}

/** Every provider wants one plain object at the root, so alternatives there become optional properties. */
function withPlainRoot(given: JsonSchema): JsonSchema {
  const schema = resolved(given, given);
  const kept = Object.entries(schema).filter(([keyword]) => !REFUSED_AT_ROOT.has(keyword));
  const branches = COMBINATORS.flatMap((combinator) => branchesOf(schema, combinator));
  const required = [schema, ...branchesOf(schema, 'allOf')].flatMap((part) => part.required ?? []);
  return {
    ...Object.fromEntries(kept),
    type: 'object',
    properties: mergedProperties([schema, ...branches]),
    ...(required.length > 0 && { required: [...new Set(required)] }),
  };
}

/** A tool's parameters in a form that every provider takes. */
export function portableParameters(parameters: JsonSchema): JsonSchema {
  let result = adapted.get(parameters);
  if (!result) adapted.set(parameters, (result = withItems(withPlainRoot(parameters)) as JsonSchema));
  return result;
}
