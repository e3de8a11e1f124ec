// Excerpts end up in terminals and CI logs, so a secret that was typed into a file is hidden first.
import { REDACTED, mayNameSecret } from '../core/secrets/names.ts';
import { createRedactor } from '../core/secrets/redactor.ts';
import { suggest } from '../core/suggest.ts';

/** A longer line is minified JSON or the like, and showing it would help no one. */
const MAX_LINE_LENGTH = 2000;
/** A name that is about to be given a value: `key:`, `"key":`, `key=`, or the flag `--key`. */
const NAMING = /(?<![\w-]|\$\{)(?:(--[\w-]+)["']?(?:[=,\s]+|$)|([\w-]+)["'”’]?\s*[:=]\s*)/g;
const BEARER = /\b(Bearer|Basic)\s+(?!\$)[\w.~+/=-]{8,}/g;
const ONLY_A_VARIABLE = /^["']?(\w+ )?\$(\{\w+\}|\{\{[\w. ]+\}\}|[A-Z_]+)["']?\s*([,}\]&]|$)/;
/** Keys that look like the names of secrets and are not. */
const INNOCENT = /^(output_key|token_key|tokens|\w+_tokens|max\w*Tokens)$/;

const redactKnownShapes = createRedactor();

/** Also knows a typo such as `api_kye`: that line is the one sure to be shown. */
export function namesSecret(name: string): boolean {
  if (INNOCENT.test(name)) return false;
  if (mayNameSecret(name)) return true;
  return /^(ap|au|pa)/i.test(name) && suggest(name, ['api_key', 'authorization', 'password']) !== undefined;
}

/** Where the value of the line's first secret starts. A broken line has no sure end, so all the rest is hidden. */
function secretStartIn(line: string): number | undefined {
  for (const { 0: naming, 1: flag, 2: key, index } of line.matchAll(NAMING)) {
    const start = index + naming.length;
    if (namesSecret(flag ?? key ?? '') && !ONLY_A_VARIABLE.test(line.slice(start))) return start;
  }
  return undefined;
}

/** Whether the line ends by announcing a secret, as `api_key: >` and `- --token` do. */
export function announcesSecret(line: string): boolean {
  const start = line.length > MAX_LINE_LENGTH ? undefined : secretStartIn(line);
  return start !== undefined && /^[|>+\-\s]*$/.test(line.slice(start));
}

export function excerptOf(line: string, lineBefore: string): string | undefined {
  if (line.length > MAX_LINE_LENGTH) return undefined;
  if (announcesSecret(lineBefore) && !/^\s*[\w-]+:(\s|$)/.test(line)) {
    return line.replace(/^([\s-]*)\S.*/, `$1${REDACTED}`);
  }
  const start = secretStartIn(line) ?? line.length;
  const shown = line.slice(0, start) + (start < line.length ? REDACTED : '');
  return redactKnownShapes(shown).replace(BEARER, `$1 ${REDACTED}`);
}
