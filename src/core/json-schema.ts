import { Validator } from '@cfworker/json-schema';
import type { JsonSchema } from './json.ts';

const MAX_PROBLEMS = 10;
/** These only announce that a part failed; the part's own error follows. */
const WRAPPER_KEYWORDS = new Set(['properties', 'items', 'prefixItems', '$ref', 'allOf', 'false']);

const validators = new WeakMap<JsonSchema, Validator>();

/** What is wrong with a value, one line for each fault, worded so that a model can mend it. */
export function schemaProblems(schema: JsonSchema, value: unknown): string[] {
  let validator = validators.get(schema);
  if (!validator) {
    // The validator annotates the schema that it is given, so it gets a copy.
    validator = new Validator(JSON.parse(JSON.stringify(schema)) as JsonSchema, '2020-12', false);
    validators.set(schema, validator);
  }
  const { errors } = validator.validate(value);
  const specific = errors.filter(({ keyword }) => !WRAPPER_KEYWORDS.has(keyword));
  return (specific.length > 0 ? specific : errors)
    .slice(0, MAX_PROBLEMS)
    .map(({ instanceLocation, error }) =>
      instanceLocation === '#' ? error : `${decodeURI(instanceLocation.slice(2))}: ${error}`,
    );
}
