import { isObject } from '../core/json.ts';
import { hideNamedSecrets, isNamedSecret } from '../core/named-secrets.ts';
import { createRedactor, REDACTED } from '../core/secrets.ts';
import { encodeForUrl } from '../core/text.ts';

/** A key that follows `\n` in JSON text does not start at the edge of a word. */
const ESCAPE = /(\\(?:u[\da-f]{4}|[bfnrt]))/g;
const redactShapes = createRedactor();

export interface Redaction {
  redact: (text: string) => string;
  /** JSON with every text and key redacted. */
  stringify: (value: unknown) => string;
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** A tool call's arguments are JSON text inside JSON, so a secret may stand escaped twice. */
function formsOf(secret: string): string[] {
  return [secret, escaped(secret), escaped(escaped(secret)), encodeForUrl(secret)];
}

export function createRedaction(secrets: string[]): Redaction {
  const redactPlain = createRedactor(secrets.flatMap(formsOf));

  function redact(text: string): string {
    const result = hideNamedSecrets(redactPlain(text));
    if (!result.includes('\\')) return result;
    const spaced = result.replace(ESCAPE, ' ');
    return redactShapes(spaced) === spaced ? result : result.split(ESCAPE).map(redactShapes).join('');
  }

  function redactPart(key: string, value: unknown): unknown {
    if (typeof value === 'string') return isNamedSecret(key, value) ? REDACTED : redact(value);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([name, item]) => [redact(name), item]))
      : value;
  }

  return {
    redact,
    stringify(value) {
      const json = JSON.stringify(value);
      // One search of the whole is quick, but to replace in it could break the JSON.
      return redact(json) === json ? json : JSON.stringify(value, redactPart);
    },
  };
}
