import { MusterError, messageOf } from '../../../core/errors.ts';
import { isObject, isTooDeep, MAX_JSON_NESTING, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { readLines, readText, type TextSource } from '../../../system/lines.ts';
import { formatBytes } from '../../../system/text-file.ts';
import type { Reading } from './reading.ts';

const MAX_DOCUMENT_LENGTH = 128 * 1024 ** 2;
/** Each string that a locator does not find costs a search to the document's end. */
const MAX_MISSING = 100;

/** The line on which a string next stands in a document, as a key or a value. Ask in the document's order. */
export type Locator = (text: string) => number;

export interface JsonDocument {
  value: unknown;
  text: string;
  locate: Locator;
}

/** A file's one JSON document, or the one on each of its lines. */
export async function* readDocuments({ source, skipped, signal }: Reading): AsyncGenerator<JsonDocument> {
  if (await startsWithWholeObject(source.content)) {
    for await (const { first, lines } of readLines(source.content)) {
      signal.throwIfAborted();
      for (const [index, text] of lines.entries()) {
        const value = tryParseJson(text);
        if (value !== undefined) yield { value, text, locate: () => first + index };
        else if (text.trim()) skipped.add('line', 'of broken JSON', first + index);
      }
    }
    return;
  }
  // A line of code fence becomes an empty one, so that line numbers hold.
  const text = (await readWhole(source.content, MAX_DOCUMENT_LENGTH)).replace(/^```\w*$/gm, '');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's message may quote the file, secrets and all, so only its place is passed on.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const place = position ? ` on line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new MusterError('invalid_file', `it is not valid JSON${place}.`);
  }
  if (isTooDeep(value))
    throw new MusterError('invalid_file', `it is nested more than ${MAX_JSON_NESTING} levels deep.`);
  yield { value, text, locate: createLocator(text) };
}

/** Whether the first of several lines is an object by itself. It may be longer than a file's head. */
async function startsWithWholeObject(content: TextSource): Promise<boolean> {
  try {
    const filled: string[] = [];
    for await (const { lines } of readLines(content)) {
      if (filled.push(...lines.filter((line) => line.trim()).slice(0, 2)) >= 2) break;
    }
    return isJsonLines(filled);
  } catch (error) {
    if (error instanceof MusterError && error.code === 'too_large') return false;
    throw error;
  }
}

export function isJsonLines(head: string[]): boolean {
  const [first = '', second] = head.filter((line) => line.trim());
  return second !== undefined && isObject(tryParseJson(first));
}

export async function readWhole(content: TextSource, maxLength: number): Promise<string> {
  let text = '';
  for await (const more of readText(content)) {
    text += more;
    if (text.length > maxLength) {
      throw new MusterError(
        'too_large',
        `it is over ${formatBytes(maxLength)}. Split it into several files.`,
      );
    }
  }
  return text;
}

export function createLocator(document: string): Locator {
  let [position, line] = [0, 1];
  let nextBreak = document.indexOf('\n');
  const missing = new Set<string>();
  return (text) => {
    // Writers differ in what they escape, so only the plain start of a string is looked for.
    const plain = /^[ !#-%(-.0-;=?-[\]-~]*/.exec(text)?.[0] ?? '';
    const wanted = `"${plain}${plain === text ? '"' : ''}`;
    if (nextBreak < 0 || missing.has(wanted) || missing.size === MAX_MISSING) return line;
    const found = document.indexOf(wanted, position);
    if (found < 0) {
      missing.add(wanted);
      return line;
    }
    position = found + plain.length + 2;
    for (; nextBreak >= 0 && nextBreak < found; line++) nextBreak = document.indexOf('\n', nextBreak + 1);
    return line;
  };
}

/** The objects in the first of these keys that holds a list. */
export function listAt(parent: unknown, ...keys: string[]): JsonObject[] {
  const list = isObject(parent) ? keys.map((key) => parent[key]).find(Array.isArray) : undefined;
  return list?.filter(isObject) ?? [];
}

/** A string, number or boolean as text, and anything else as no text. */
export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
    ? String(value)
    : '';
}
