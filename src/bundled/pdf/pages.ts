import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getDocumentProxy } from 'unpdf';
import { messageOf, MusterError } from '../../core/errors.ts';
import type { Attachment } from '../../core/input.ts';
import { oneLine } from '../../core/text.ts';
import { formatBytes } from '../../system/text-file.ts';

const MAX_PDF_BYTES = 200 * 1024 ** 2;
const MAX_CACHED = 8;

/** A conversation searches the same file again and again. */
const cache = new Map<string, string[]>();

async function extractPages(path: string, signal: AbortSignal): Promise<string[]> {
  // By default the reader logs to standard output, and compiles fonts with `eval`.
  const document = await getDocumentProxy(new Uint8Array(await readFile(path)), {
    verbosity: 0,
    isEvalSupported: false,
  });
  try {
    const pages: string[] = [];
    for (let number = 1; number <= document.numPages; number++) {
      // The reader never leaves the microtask queue by itself, so a Ctrl-C would not be heard.
      await nextTurn(undefined, { signal });
      const { items } = await (await document.getPage(number)).getTextContent();
      const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
      pages.push(oneLine(text.replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, '')));
    }
    return pages;
  } finally {
    await document.loadingTask.destroy();
  }
}

/** The text of each page, with words that a line break split joined again. */
export async function pagesOf({ name, path }: Attachment, signal: AbortSignal): Promise<string[]> {
  const { size, mtimeMs } = statSync(path);
  if (size > MAX_PDF_BYTES) {
    throw new MusterError('too_large', `${name} is over ${formatBytes(MAX_PDF_BYTES)}.`, {
      hint: 'Split it.',
    });
  }
  const key = `${path} ${size} ${mtimeMs}`;
  let pages = cache.get(key);
  pages ??= await extractPages(path, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw new MusterError('invalid_input', `${name} cannot be read: ${messageOf(error)}`, {
      hint: 'Save a copy that is whole and has no password.',
    });
  });
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(key, pages);
  return pages;
}
