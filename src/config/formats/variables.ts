import type { Field } from './field.ts';

/** `${env.X}`, `${env:X}` and `${env.X || 'default'}`. */
const ENV_REFERENCE = /\$\{\s*env[.:](\w+)\s*(?:(?:\|\||\?\?)\s*(["'])([^"'}]*)\2\s*)?\}/g;
/** GitHub's `${{ secrets.X }}`. */
const CONTEXT_REFERENCE = /\$\{\{\s*(?:secrets|vars?|env)\.(\w+)\s*\}\}/g;
/** An editor would prompt for `${input:api-key}`. Here it is the variable API_KEY. */
const INPUT_REFERENCE = /\$\{input:([\w-]+)\}/g;
const BARE_REFERENCE = /\$([A-Z_][A-Z0-9_]*)\b/g;

/** Rewrites a connection setting into our spelling of variables. */
export type Respell = (text: string) => string;

export const asWritten: Respell = (text) => text;

export const respellVariables: Respell = (text) =>
  text
    .replace(ENV_REFERENCE, (_, name: string, _quote, fallback?: string) =>
      fallback === undefined ? `\${${name}}` : `\${${name}:-${fallback}}`,
    )
    .replace(CONTEXT_REFERENCE, '${$1}')
    .replace(INPUT_REFERENCE, (_, id: string) => `\${${id.replaceAll('-', '_').toUpperCase()}}`)
    .replace(BARE_REFERENCE, '${$1}');

export function readSetting(field: Field, respell: Respell): string | undefined {
  const text = field.word();
  return text && respell(text);
}

/** A map of texts, or a list of `NAME=value`. */
export function readSettingMap(field: Field, respell: Respell): Record<string, string> | undefined {
  const pairs = Array.isArray(field.value)
    ? field.words().map((pair) => pair.split(/=(.*)/s, 2))
    : field.entries().map(([key, value]) => [key, value.text()]);
  if (pairs.some(([key]) => key === '__proto__'))
    return field.fail(
      `${field.label} has the name __proto__, which JavaScript reserves.`,
      'Give it another name.',
    );
  if (pairs.length === 0) return undefined;
  return Object.fromEntries(pairs.map(([key = '', value = '']) => [key, respell(value)]));
}
