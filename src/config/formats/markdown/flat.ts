// Most front matter is a few lines of `key: text`. Reading those without the YAML parser is much quicker
// for a folder of agents. Whatever YAML might read in another way is left to the parser.
import { tryParseJson } from '../../../core/json.ts';
import type { Source } from '../../source.ts';
import type { YamlDocument } from '../../yaml/document.ts';

const ENTRY = /^([A-Za-z][\w-]{0,63}): +(\S.*)$/;
/** A nested key, a comment, a space that YAML would trim or keep, or a word that is not text. */
const NOT_PLAIN_TEXT = /:(\s|$)|\s#|\s$|^(true|false|null)$/i;

function textOf(written: string): unknown {
  if (written.startsWith('"')) return tryParseJson(written);
  if (/^'[^']*'$/.test(written)) return written.slice(1, -1);
  return /^[A-Za-z]/.test(written) && !NOT_PLAIN_TEXT.test(written) ? written : undefined;
}

export function readFlat(
  source: Source,
  start: number,
  end: number,
): (Pick<YamlDocument, 'locate'> & { value: Record<string, string> }) | undefined {
  const entries = new Map<string, string>();
  const offsets = new Map<unknown, number>();
  let offset = start;
  for (const line of source.text.slice(start, end).split('\n').slice(0, -1)) {
    const [, key, written = ''] = ENTRY.exec(line) ?? [];
    const text = textOf(written);
    if (key === undefined || entries.has(key) || typeof text !== 'string') return undefined;
    entries.set(key, text);
    offsets.set(key, offset);
    offset += line.length + 1;
  }
  return { value: Object.fromEntries(entries), locate: ([key]) => source.placeAt(offsets.get(key) ?? start) };
}
