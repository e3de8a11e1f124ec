import { readFileSync, statSync } from 'node:fs';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { MusterError } from '../core/errors.ts';

const SNIFFED_BYTES = 4096;
const ENCODINGS = ['ascii', 'utf-8', 'utf-8-sig', 'utf-16', 'utf-16-le', 'utf-16-be', 'windows-1252'];

/** All the bytes are looked at: the first that is not ASCII may be the last. */
export function encodingOf(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, {
    includeEncodings: ENCODINGS,
    maxBytes: Number.MAX_SAFE_INTEGER,
  });
  return encoding?.replace(/-sig$/i, '') ?? 'utf-8';
}

export function isUtf16(bytes: Uint8Array): boolean {
  return /^utf-16/i.test(encodingOf(bytes.subarray(0, SNIFFED_BYTES)));
}

export function looksBinary(bytes: Uint8Array): boolean {
  const head = Buffer.from(bytes.subarray(0, SNIFFED_BYTES));
  return head.includes(0) ? !isUtf16(head) : head.toString('latin1', 0, 5) === '%PDF-';
}

/** Text as people save it: UTF-8, UTF-16 or Windows-1252, with any line ends. The result has `\n` and no mark. */
export function decodeText(bytes: Uint8Array, encoding: string = encodingOf(bytes)): string {
  return iconv.decode(bytes, encoding).replace(/\r\n?/g, '\n');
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
