import { isObject } from './json.ts';
import type { Environment } from './variables.ts';

/** Shorter values would match ordinary words and numbers. */
const MIN_SECRET_LENGTH = 8;
const SECRET_NAME =
  /(^|[-_])(api)?(key|token|secret|password|passwd|pwd|credentials?|authorization|cookie)s?($|[-_])/i;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,200}:)(?!\$\{)[^\s/@]{1,200}(?=@)/g;
const WELL_KNOWN_KEY =
  /\b(sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abprs]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}|hf_\w{30,})/g;

export const REDACTED = '[redacted]';

/** Whether a variable, header or key of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  return name !== 'PWD' && SECRET_NAME.test(name);
}

export function secretsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && isSecretName(name) ? [value] : []));
}

/** Hides the given values, passwords in URLs, and keys of well-known shapes. */
export function createRedactor(secrets: Iterable<string> = []): (text: string) => string {
  const known = [...new Set(secrets)]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  return (text) =>
    known
      .reduce((result, secret) => result.replaceAll(secret, REDACTED), text)
      .replace(URL_PASSWORD, REDACTED)
      .replace(WELL_KNOWN_KEY, REDACTED);
}

/** A copy of a JSON value with every text in it changed. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)])) as T;
}
