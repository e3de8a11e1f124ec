import { isSecretName } from '../../core/secrets/names.ts';
import { isPair, isScalar, LineCounter, visit, type Document, type Pair } from 'yaml';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { MusterError } from '../../core/errors.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { variablesIn } from '../../core/variables.ts';
import { composeYaml, MAX_NESTING } from '../../parsers/yaml.ts';
import { decodeText, looksBinary } from '../../system/text-file.ts';

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----/;
/** What stands for a password in an example, or for a key that a local server ignores. */
const PLACEHOLDER =
  /^(pass(word)?|secret|x+|\*+|\.\.\.|<.*>|\{.*\}|your[-_ ].*|none|empty|dummy|not[-_]needed|ollama|lm-studio|true|false|\d{1,6})$/i;
/** Names that point at a secret and do not hold one. */
const POINTER_NAME = /[-_](file|path|dir|url|id|env|name|type)$/i;
/** Keys whose values are maps of settings, and keys whose values are words of a command or an address. */
const MAPS = new Set(['env', 'headers', 'query', 'body']);
const WORDS = new Set(['args', 'command', 'env', 'url', 'agent', 'base_url', 'baseURL']);
/** `--token=x`, `?api_key=x` and `TOKEN=x`. */
const ASSIGNMENT = /(?:^|[\s?&])-{0,2}(\w[\w-]*)=([^\s&]+)/g;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,200}):([^\s/@]{1,200})(?=@)/g;

function isLiteral(value: string): boolean {
  // A variable is no secret, in any format's spelling, but its default may be.
  const usesVariable = /\$(\{|[A-Z_][A-Z\d_]*\b)/.test(value);
  const written = usesVariable
    ? (variablesIn(value).find(({ fallback }) => fallback !== undefined)?.fallback ?? '')
    : value.replace(/^(bearer|basic|token) +/i, '');
  return written.trim() !== '' && !PLACEHOLDER.test(written);
}

function holdsSecret(name: string, value: string): boolean {
  return isSecretName(name) && !POINTER_NAME.test(name) && isLiteral(value);
}

function isSecretWord(word: string, previous: string): boolean {
  if (/^--?[\w-]+$/.test(previous) && !word.startsWith('-') && holdsSecret(previous, word)) return true;
  return Array.from(word.matchAll(ASSIGNMENT)).some(([, name = '', value = '']) => holdsSecret(name, value));
}

function keyOf({ key }: Pair): string {
  return isScalar(key) ? String(key.value) : '';
}

/** The offsets of secrets in connection settings. It reads the text, not the agent, to cover any format and unused keys. */
function inSettings(document: Document): number[] {
  const offsets: number[] = [];
  let previous = '';
  visit(document, {
    Scalar(role, { value, source = '', range }, ancestors) {
      if (role === 'key' || value === null) return;
      const [key = '', parent = ''] = ancestors.filter(isPair).map(keyOf).reverse();
      const isSetting = /^api_?key$/i.test(key) || MAPS.has(parent);
      if (WORDS.has(key) ? isSecretWord(source, previous) : isSetting && holdsSecret(key, source))
        offsets.push(range?.[0] ?? 0);
      previous = WORDS.has(key) ? source : '';
    },
  });
  return offsets;
}

/** One for each line that holds a secret. None has an excerpt. `known` are secrets of this machine. */
export function findLiteralSecrets(file: string, bytes: Buffer, known: string[]): Diagnostic[] {
  if (looksBinary(bytes)) return [];
  const text = decodeText(bytes);
  const redact = createRedactor(known);
  const lines = new Set<number>();
  for (const [index, whole] of text.split('\n').entries()) {
    const line = whole.replace(URL_PASSWORD, (login, password: string) => (isLiteral(password) ? login : ''));
    if (redact(line) !== line || PRIVATE_KEY.test(line)) lines.add(index + 1);
  }
  const settings = /\.(ya?ml|json)$/i.test(file) ? text : /^\s*---[\s\S]*?\n(?=---)/.exec(text)?.[0];
  const lineCounter = new LineCounter();
  const documents = composeYaml(settings ?? '', lineCounter);
  if ('tooDeepAt' in documents) {
    throw new MusterError(
      'invalid_file',
      `${file} is nested more than ${MAX_NESTING} levels deep, so it cannot be checked for secrets.`,
      {
        place: { file, line: lineCounter.linePos(documents.tooDeepAt).line },
        hint: 'Flatten it, or leave it out of the agent.',
      },
    );
  }
  for (const offset of documents.flatMap(inSettings)) lines.add(lineCounter.linePos(offset).line);
  return [...lines]
    .sort((a, b) => a - b)
    .map((line) => ({ severity: 'error', file, line, message: 'This line holds a secret.' }));
}
