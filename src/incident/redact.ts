import { createRedactor, isSecretName, REDACTED, secretsIn } from '../core/secrets.ts';
import type { Environment } from '../core/variables.ts';
import { wordsOf } from './words.ts';

/** A name and what joins it to its value: `password=x`, `"apiKey": "x"`, `Authorization: Basic x`. */
const NAMING = /(?<![\w.-])([\w.-]{1,80})\\?["']?\s{0,3}[=:]\s{0,3}/g;
/** Read only after a secret's name, because in `a:b:c:…` each value runs to the end. */
const VALUE = /^(?:Bearer |Basic |Token )?(?:"[^"]*"|'[^']*'|[^\s,;&]+)/;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{8,}|\beyJ[\w-]{8,}\.[\w.-]{8,}/g;

export function namesSecret(name: string): boolean {
  return isSecretName(wordsOf(name).join('_'));
}

/** Hides what `createRedactor` does, and also what a log or a diff gives away beside a telling name. */
export function createTelemetryRedactor(env: Environment): (text: string) => string {
  const redact = createRedactor(secretsIn(env));
  return (text) => {
    let [hidden, copied] = ['', 0];
    for (const { 0: naming, 1: name = '', index } of text.matchAll(NAMING)) {
      const start = index + naming.length;
      if (index < copied || !namesSecret(name) || text.startsWith(REDACTED, start)) continue;
      const value = VALUE.exec(text.slice(start))?.[0];
      if (!value) continue;
      hidden += text.slice(copied, start) + REDACTED;
      copied = start + value.length;
    }
    return redact(hidden + text.slice(copied)).replace(BEARER, REDACTED);
  };
}
