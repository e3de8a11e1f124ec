export type JsonObject = Record<string, unknown>;
export type JsonSchema = JsonObject;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The parsed value, or `undefined` when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads JSON as models write it: bare, in a code fence, or with a sentence around it. */
export function parseModelJson(text: string): unknown {
  const bare = tryParseJson(text);
  if (bare !== undefined) return bare;
  const fenced = /```(?:json)?[ \t]*\r?\n([\s\S]*?)```/i.exec(text)?.[1];
  return tryParseJson(fenced ?? '') ?? tryParseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
}

/** Text stays as it is, and anything else becomes JSON. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}
