import { createRedactor, isSecretName, REDACTED, secretsIn } from '../core/secrets.ts';
import type { Environment } from '../core/variables.ts';
import { wordsOf } from './words.ts';

/** A name, what joins it to its value, and the value: `password=x`, `"apiKey": "x"`, `Authorization: Basic x`. */
const NAMED_VALUE =
  /(?<![\w.-])([\w.-]{1,80})(\\?["']?\s{0,3}[=:]\s{0,3})(?=((?:Bearer |Basic |Token )?(?:"[^"]*"|'[^']*'|[^\s,;&]+)))/g;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{8,}|\beyJ[\w-]{8,}\.[\w.-]{8,}/g;

export function namesSecret(name: string): boolean {
  return isSecretName(wordsOf(name).join('_'));
}

/** Hides what `createRedactor` does, and also what a log or a diff gives away beside a telling name. */
export function createTelemetryRedactor(env: Environment): (text: string) => string {
  const redact = createRedactor(secretsIn(env));
  return (text) => {
    let [hidden, copied] = ['', 0];
    for (const { 0: start, 1: name = '', 3: value = '', index } of text.matchAll(NAMED_VALUE)) {
      if (index < copied || !namesSecret(name) || value.startsWith(REDACTED)) continue;
      hidden += text.slice(copied, index + start.length) + REDACTED;
      copied = index + start.length + value.length;
    }
    return redact(hidden + text.slice(copied)).replace(BEARER, REDACTED);
  };
}
