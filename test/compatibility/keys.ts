// Keys as jq writes them, such as `.usage.input_tokens` and `.tests[].name`.
import { isObject } from '../../src/core/json.ts';

/** Under these, the keys are the user's own, or are promised elsewhere. */
const OPAQUE = /\.(contents|parameters|args|data|agent|event)$/;

export function keysInValue(value: unknown, path: string): string[] {
  if (OPAQUE.test(path)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => keysInValue(item, `${path}[]`));
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, item]) => [
    `${path}.${key}`,
    ...keysInValue(item, `${path}.${key}`),
  ]);
}

export function keysInSchema(
  schema: unknown,
  path: string,
  root = schema,
  followed: string[] = [],
): string[] {
  if (!isObject(schema)) return [];
  const under = (part: unknown, step = '') => keysInSchema(part, path + step, root, followed);
  const { $ref, properties, items, additionalProperties, anyOf, oneOf, allOf } = schema;
  if (typeof $ref === 'string') {
    const target = $ref
      .split('/')
      .slice(1)
      .reduce((node, key) => (isObject(node) ? node[key] : undefined), root);
    return target === root || followed.includes($ref)
      ? []
      : keysInSchema(target, path, root, [...followed, $ref]);
  }
  return [
    ...Object.entries(isObject(properties) ? properties : {}).flatMap(([key, part]) => [
      `${path}.${key}`,
      ...under(part, `.${key}`),
    ]),
    ...under(items, '[]'),
    ...under(additionalProperties, '.*'),
    ...[anyOf, oneOf, allOf].flat().flatMap((part) => under(part)),
  ];
}
