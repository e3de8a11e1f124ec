import { mapTexts, isObject } from '../json.ts';
import { encodeForUrl } from '../text.ts';
import { hideAnyNamed, hideLikelyNamed, isNamedSecret } from './by-name.ts';
import { REDACTED } from './names.ts';

/** Shorter values would match ordinary words and numbers. */
const MIN_SECRET_LENGTH = 8;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,200}:)(?!\$\{)[^\s/@]{1,200}(?:@[^\s/@"',?]{1,200}){0,3}(?=@)/g;
/** After `sk-`, short words between hyphens are a name, and no key. */
const WELL_KNOWN_KEY =
  /\b(sk-(?![a-z\d]{1,15}(?:[-_](?:[a-z]{1,15}\d{0,4}|\d{1,4}[a-z]{0,3})){2,}(?![\w-]))[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[abprs]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{35}|hf_\w{30,})/g;
/** A key that follows `\n` in JSON text does not start at the edge of a word. */
const ESCAPE = /(\\(?:u[\da-f]{4}|[bfnrt]))/g;

/** PNG, JPEG, GIF and WebP. */
const IMAGE_START = /^(iVBORw0K|\/9j\/|R0lGOD|UklGR)/;

export type Redact = (text: string) => string;

/** What becomes of a value after a telling name, as in `password=x`. */
const BY_NAME = {
  /** For text that a model or a person works with, where `token = next()` must stay as it is. */
  none: (text) => text,
  /** For what is stored and read back: what may be prose, code or a template stays. */
  likely: hideLikelyNamed,
  /** For logs and diffs. */
  any: hideAnyNamed,
} satisfies Record<string, Redact>;

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A server echoes a secret as it was sent, and a tool call's arguments are JSON text inside JSON. */
function formsOf(secret: string): string[] {
  return [secret, escaped(secret), escaped(escaped(secret)), encodeForUrl(secret)];
}

function hideShapes(text: string): string {
  const hide: Redact = (part) =>
    (part.includes('://') ? part.replace(URL_PASSWORD, REDACTED) : part).replace(WELL_KNOWN_KEY, REDACTED);
  const result = hide(text);
  if (!result.includes('\\')) return result;
  const spaced = result.replace(ESCAPE, ' ');
  return hide(spaced) === spaced ? result : result.split(ESCAPE).map(hide).join('');
}

/** Hides the given values, passwords in URLs, and keys of well-known shapes. */
export function createRedactor(secrets: string[] = [], byName: keyof typeof BY_NAME = 'none'): Redact {
  const known = [...new Set(secrets.flatMap(formsOf))]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  return (text) =>
    BY_NAME[byName](hideShapes(known.reduce((result, secret) => result.replaceAll(secret, REDACTED), text)));
}

/** For the lines of a user's file, which may hold a secret that no variable tells of. */
export const hideInDiff: Redact = createRedactor([], 'likely');

/** A copy with every text redacted, also one that only its key shows to be a secret. */
export function redactedValue<T>(value: T, redact: Redact): T {
  return mapTexts(value, (text, key) => {
    const alone = redact(text);
    if (alone !== text || !isNamedSecret(key, text)) return alone;
    const pair = JSON.stringify({ [key]: text });
    return redact(pair) === pair ? text : REDACTED;
  });
}

/** JSON with every text and key redacted. */
export function redactedJson(value: unknown, redact: Redact): string {
  const json = JSON.stringify(value);
  // One search of the whole is quick, but to replace in it could break the JSON.
  if (redact(json) === json) return json;
  return JSON.stringify(value, (key, part: unknown) => {
    // Among millions of random letters, some have the shape of a key.
    if (key === 'base64' && typeof part === 'string' && IMAGE_START.test(part)) return part;
    if (typeof part === 'string') return isNamedSecret(key, part) ? REDACTED : redact(part);
    return isObject(part)
      ? Object.fromEntries(Object.entries(part).map(([name, item]) => [redact(name), item]))
      : part;
  });
}
