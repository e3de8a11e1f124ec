// Anthropic refuses a whole request for one parameter with a name such as `$filter` or `ids[]`.
import { isObject, tryParseJson, type JsonObject, type JsonSchema } from '../../core/json.ts';
import { aliasesOf, type Aliases } from './aliases.ts';

const PORTABLE_PARAMETER = /^[\w.-]{1,64}$/;

function withKeys(object: JsonObject, names: Aliases): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [names.get(key) ?? key, value]));
}

export function parameterAliases({ properties }: JsonSchema): Aliases {
  return aliasesOf(isObject(properties) ? Object.keys(properties) : [], PORTABLE_PARAMETER);
}

export function renameParameters(schema: JsonSchema, names: Aliases): JsonSchema {
  const { properties, required } = schema;
  if (names.size === 0 || !isObject(properties)) return schema;
  return {
    ...schema,
    properties: withKeys(properties, names),
    ...(Array.isArray(required) && { required: required.map((name: string) => names.get(name) ?? name) }),
  };
}

/** Malformed arguments stay as they are, for the engine to answer. */
export function renameArguments(json: string, names: Aliases): string {
  const parsed = names.size > 0 && tryParseJson(json);
  return isObject(parsed) ? JSON.stringify(withKeys(parsed, names)) : json;
}
