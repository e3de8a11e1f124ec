// A validator ignores a keyword that it cannot read, so a slip in a schema would let any answer pass.
import { messageOf } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { suggest } from '../../core/suggest.ts';
import { formatPath, type KeyPath, type Problem } from '../source.ts';
import { valueAt } from './issues.ts';

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const TYPE_HABITS = new Map(Object.entries({ int: 'integer', float: 'number', bool: 'boolean', str: 'string', text: 'string', list: 'array', dict: 'object', map: 'object' }));

const ONE_SCHEMA = ['items', 'additionalProperties', 'propertyNames', 'contains', 'not', 'if', 'then', 'else'];
const SCHEMA_LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
const NUMBERS = ['minimum', 'maximum', 'multipleOf', 'minLength', 'maxLength', 'minItems', 'maxItems'];
const KEYWORDS = [...ONE_SCHEMA, ...SCHEMA_LISTS, ...SCHEMA_MAPS, ...NUMBERS, 'type', 'required', 'enum', 'pattern', 'description', '$ref'];

export function regexProblems(pattern: unknown, path: KeyPath, flags = ''): Problem[] {
  if (typeof pattern !== 'string') return [];
  try {
    RegExp(pattern, flags);
    return [];
  } catch (error) {
    const reason = messageOf(error).split(': ').at(-1);
    const message = `\`${formatPath(path)}\` is not a valid regular expression: ${reason}.`;
    return [{ path, message, hint: 'Use JavaScript syntax, with a backslash before a literal ( [ * + or ?.' }];
  }
}

function invalid(path: KeyPath, rule: string, hint: string): Problem[] {
  return [{ path, message: `Invalid JSON Schema: \`${formatPath(path)}\` ${rule}.`, hint }];
}

function typeProblems(type: unknown, path: KeyPath): Problem[] {
  const wrong = [type].flat().find((name) => typeof name !== 'string' || !TYPES.includes(name));
  if (wrong === undefined) return [];
  if (wrong === null) return invalid(path, 'is empty', 'For the null type, write "null" in quotes.');
  const meant = typeof wrong === 'string' ? (suggest(wrong, TYPES) ?? TYPE_HABITS.get(wrong)) : undefined;
  return invalid(path, 'is not a type', meant ? `Did you mean \`${meant}\`?` : `Use ${TYPES.join(', ')}.`);
}

function pointsAtSomething(pointer: string, root: JsonObject): boolean {
  const keys = pointer.split('/').slice(1);
  const unescaped = keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return pointer.includes('%') || valueAt(root, unescaped) !== undefined;
}

function keywordProblems(keyword: string, value: unknown, path: KeyPath, root: JsonObject): Problem[] {
  const below = (entries: [string | number, unknown][]): Problem[] =>
    entries.flatMap(([key, schema]) => schemaProblems(schema, [...path, key], root));

  if (keyword === 'type') return typeProblems(value, path);
  if (keyword === 'pattern') return regexProblems(value, path, 'u');
  if (keyword === 'required' || keyword === 'enum') {
    return Array.isArray(value) ? [] : invalid(path, 'must be a list', `Write \`${keyword}: [a, b]\`${keyword === 'required' ? ', beside `properties`' : ''}.`);
  }
  if (keyword === '$ref') {
    const isSound = typeof value === 'string' && value.startsWith('#') && pointsAtSomething(value, root);
    return isSound ? [] : invalid(path, 'points at nothing in this schema', 'Write it as "#/$defs/name", in quotes.');
  }
  if (NUMBERS.includes(keyword)) {
    return typeof value === 'number' ? [] : invalid(path, 'must be a number', 'Write plain digits.');
  }
  if (SCHEMA_MAPS.includes(keyword)) {
    return isObject(value) ? below(Object.entries(value)) : invalid(path, 'must be a map', 'Write `name: { type: string }` for each.');
  }
  if (Array.isArray(value) && (SCHEMA_LISTS.includes(keyword) || keyword === 'items')) return below([...value.entries()]);
  if (SCHEMA_LISTS.includes(keyword)) return invalid(path, 'must be a list', 'Start each schema with `- `.');
  if (ONE_SCHEMA.includes(keyword)) return schemaProblems(value, path, root);

  const meant = keyword.length > 3 && !KEYWORDS.includes(keyword) && keyword !== 'default' && suggest(keyword, KEYWORDS);
  if (!meant) return [];
  const message = `\`${keyword}\` is not a JSON Schema keyword, so it has no effect.`;
  return [{ path, atKey: true, severity: 'warning', message, hint: `Did you mean \`${meant}\`?` }];
}

function schemaProblems(schema: unknown, path: KeyPath, root: JsonObject): Problem[] {
  if (typeof schema === 'boolean') return [];
  if (!isObject(schema)) return invalid(path, 'must be a schema', 'Write it as a map, such as { type: string }.');
  return Object.entries(schema).flatMap(([keyword, value]) => keywordProblems(keyword, value, [...path, keyword], root));
}

/** Says nothing of a value that is not a map: the file's own schema reports that. */
export function jsonSchemaProblems(schema: unknown, path: KeyPath): Problem[] {
  return isObject(schema) ? schemaProblems(schema, path, schema) : [];
}
