import { readFileSync, statSync } from 'node:fs';
import { MusterError } from '../core/errors.ts';

const SNIFFED_BYTES = 4096;

/** The encoding that a file's first bytes show. UTF-16 is also known, without a mark, by its zero bytes. */
export function encodingOf(head: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  const [a, b, c, d] = head;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return 'utf-16be';
  return 'utf-8';
}

export function looksBinary(bytes: Uint8Array): boolean {
  const head = Buffer.from(bytes.subarray(0, SNIFFED_BYTES));
  return encodingOf(head) === 'utf-8' && (head.includes(0) || head.toString('latin1', 0, 5) === '%PDF-');
}

/** Text as people save it: UTF-8, UTF-16 or Windows-1252, with any line ends. The result has `\n` and no mark. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: encoding === 'utf-8' }).decode(bytes);
  } catch {
    text = decodeWindows1252(bytes);
  }
  return text.replace(/\r\n?/g, '\n');
}

/** Bytes 0x80 to 0x9F. Some releases of Node decode this encoding as Latin-1, which lacks them. */
const WINDOWS_1252_EXTRAS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ';

export function decodeWindows1252(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[\x80-\x9F]/g, (character) => WINDOWS_1252_EXTRAS.charAt(character.charCodeAt(0) - 0x80));
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

/** Synchronous, because these files are small and a trip through the thread pool costs more than the read. */
export function readTextFile(file: string, maxBytes: number): string {
  const stats = statSync(file);
  if (!stats.isFile()) {
    throw new MusterError('invalid_file', `${file} is not a regular file.`, {
      place: { file },
      hint: 'Give the path of a file.',
    });
  }
  if (stats.size > maxBytes) {
    throw new MusterError(
      'too_large',
      `${file} is ${formatBytes(stats.size)}, and the limit is ${formatBytes(maxBytes)}.`,
      { place: { file }, hint: 'Split it, or check that it is the file that you meant.' },
    );
  }
  return decodeText(readFileSync(file));
}
