// Turns an OpenAPI schema into a JSON Schema that stands alone and is small enough for a prompt.
import { regexProblems } from '../../config/schema/json-schema-rules.ts';
import { asText, isObject, type JsonObject, type JsonSchema } from '../../core/json.ts';
import { clip, oneLine } from '../../core/text.ts';
import { parametersOf } from '../calling/template.ts';
import type { Follow } from './openapi-refs.ts';

/** A schema may refer to itself, or to the whole API. Past these, any value is taken. */
const MAX_DEPTH = 8;
const MAX_NODES = 300;
const MAX_DESCRIPTION = 300;
const TYPES = new Set(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const mapOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

function plainKeywords(node: JsonObject): JsonSchema {
  const schema: JsonSchema = {};
  const types = [node.type].flat().filter((type) => TYPES.has(textOf(type)));
  if (types.length > 0 && node.nullable === true) types.push('null');
  if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
  // A default is the server's to apply: sending it would overwrite a value that an update meant to leave alone.
  const notes = [
    clip(oneLine(textOf(node.description)), MAX_DESCRIPTION),
    types.includes('string') && textOf(node.format) && `Format: ${textOf(node.format)}.`,
    node.default !== undefined && `Default: ${asText(node.default)}.`,
  ].filter(Boolean);
  if (notes.length > 0) schema.description = notes.join(' ');
  if (Array.isArray(node.enum)) schema.enum = node.enum;
  if (node.const !== undefined) schema.enum = [node.const];
  if (textOf(node.pattern) && regexProblems(node.pattern, [], 'u').length === 0)
    schema.pattern = node.pattern;
  for (const bound of BOUNDS) if (typeof node[bound] === 'number') schema[bound] = node[bound];
  return schema;
}

function merged(parts: JsonSchema[]): JsonSchema {
  const schema: JsonSchema = Object.fromEntries(parts.flatMap((part) => Object.entries(part)));
  const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(parametersOf(part))));
  const required = new Set(parts.flatMap((part) => listOf(part.required)));
  return {
    ...schema,
    ...(Object.keys(properties).length > 0 && { type: schema.type ?? 'object', properties }),
    ...(required.size > 0 && { required: [...required] }),
  };
}

export function toJsonSchema(root: unknown, rootOrigin: string, follow: Follow): JsonSchema {
  let nodes = 0;

  function convert(value: unknown, from: string, above: unknown[]): JsonSchema {
    const { node, origin } = follow(value, from);
    const schema = plainKeywords(node);
    const identity = node.properties ?? node.allOf ?? node;
    // The first levels are the tool's own parameters, and are worth keeping whatever their neighbours have spent.
    const isSpent = nodes++ > MAX_NODES * (above.length > 1 ? 1 : 10);
    if (above.includes(identity) || above.length >= MAX_DEPTH || isSpent) return schema;
    const below = (child: unknown): JsonSchema => convert(child, origin, [...above, identity]);

    const all = Object.entries(mapOf(node.properties));
    const readOnly = new Set<unknown>(
      all.filter(([, property]) => follow(property, origin).node.readOnly === true).map(([name]) => name),
    );
    const sent = all.filter(([name]) => !readOnly.has(name));
    const required = listOf(node.required).filter((name) => !readOnly.has(name));
    if (sent.length > 0)
      schema.properties = Object.fromEntries(sent.map(([name, property]) => [name, below(property)]));
    if (required.length > 0) schema.required = required;
    if (isObject(node.items)) schema.items = below(node.items);
    if (node.additionalProperties) schema.additionalProperties = below(node.additionalProperties);
    // Choices that were cut short may overlap, which `oneOf` would refuse.
    const choices = listOf(node.oneOf ?? node.anyOf);
    if (choices.length > 0) schema.anyOf = choices.map(below);
    return merged([...listOf(node.allOf).map(below), schema]);
  }
  return convert(root, rootOrigin, []);
}
