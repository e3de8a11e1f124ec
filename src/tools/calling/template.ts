// A template holds `${VARIABLE}`, which the user sets, and `{parameter}`, which the model fills.
import { asText, isObject, type JsonObject, type JsonSchema } from '../../core/json.ts';
import { expandVariables, splitAtLastBrace, type Environment } from '../../core/variables.ts';

export interface Filling {
  env: Environment;
  /** Only declared parameters are placeholders, so `{print}` in an awk program stays as it is. */
  parameters: Record<string, JsonSchema>;
  args: JsonObject;
}

export type Part = { text: string } | { parameter: string; value: unknown };

const TOKEN = /(\$\{[A-Za-z_]\w*(?::-[^}]*)?\}|\{[^{}\s$]+\})/;

export function parametersOf(schema: JsonSchema | undefined): Record<string, JsonSchema> {
  const properties = Object.entries(isObject(schema?.properties) ? schema.properties : {});
  return Object.fromEntries(properties.map(([name, property]) => [name, isObject(property) ? property : {}]));
}

/** One pass, so that neither a variable's value nor a model's is ever read as a template. */
export function partsOf(template: string, { env, parameters, args }: Filling): Part[] {
  const [closed, rest] = splitAtLastBrace(template);
  const tokens = closed.split(TOKEN);
  return tokens
    .with(-1, `${tokens.at(-1)}${rest}`)
    .filter(Boolean)
    .map((token) => {
      const parameter = /^\{(.+)\}$/.exec(token)?.[1];
      if (parameter === undefined || !Object.hasOwn(parameters, parameter)) {
        return { text: expandVariables(token, env, 'a tool') };
      }
      const given = Object.hasOwn(args, parameter) ? args[parameter] : undefined;
      const fallback = parameters[parameter]?.default;
      return { parameter, value: fallback === undefined ? given : (given ?? fallback) };
    });
}

/** The first parameter of the template that has no value. */
export function missingIn(parts: Part[]): string | undefined {
  for (const part of parts) {
    if ('parameter' in part && (part.value ?? null) === null) return part.parameter;
  }
  return undefined;
}

export function joinParts(parts: Part[], encode: (value: string) => string = String): string {
  return parts.map((part) => ('text' in part ? part.text : encode(asText(part.value ?? '')))).join('');
}

/** Fills a map of templates. An entry that needs a parameter which was not given is left out. */
export function fillEntries(
  templates: Record<string, string> | undefined,
  filling: Filling,
): [string, string][] {
  return Object.entries(templates ?? {}).flatMap(([name, template]) => {
    const parts = partsOf(template, filling);
    return missingIn(parts) ? [] : [[name, joinParts(parts)]];
  });
}
