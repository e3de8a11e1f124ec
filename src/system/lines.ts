import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import iconv from 'iconv-lite';
import { MusterError, systemCodeOf } from '../core/errors.ts';
import { decodeText, encodingOf, isUtf16, formatBytes, looksBinary } from './text-file.ts';

const HEAD_BYTES = 4096;
const MAX_LINE_LENGTH = 16 * 1024 ** 2;

/** A file's path, or content under the name that messages should use. */
export type TextSource = string | { name: string; bytes: Iterable<Uint8Array> | AsyncIterable<Uint8Array> };

/** Neighbouring lines, without their ends. They come in batches because an `await` costs more than a line. */
export interface Lines {
  /** The number of the first, counted from 1. */
  first: number;
  lines: string[];
}

export function nameOf(source: TextSource): string {
  return typeof source === 'string' ? source : source.name;
}

/** A `.json` file counts too, since people save rows under that name. */
export function isNamedJsonLines(file: string): boolean {
  return /\.(jsonl|ndjson|json)(\.gz)?$/i.test(file);
}

/** Streams lines as `readText` streams text. A line of over 16 MiB is refused. */
export async function* readLines(source: TextSource): AsyncGenerator<Lines> {
  let first = 1;
  let unfinished = '';
  for await (const text of readText(source)) {
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    if (lines.length > 0) yield { first, lines };
    first += lines.length;
    if (unfinished.length > MAX_LINE_LENGTH) {
      const file = nameOf(source);
      throw new MusterError(
        'too_large',
        `Line ${first} of ${file} is over ${formatBytes(MAX_LINE_LENGTH)}.`,
        {
          place: { file, line: first },
          hint: 'Write one record a line.',
        },
      );
    }
  }
  if (unfinished) yield { first, lines: [unfinished] };
}

/** Streams text as people save it: gzipped or not, in UTF-8, UTF-16 or Windows-1252. Line ends become `\n`. */
export async function* readText(source: TextSource): AsyncGenerator<string> {
  const file = nameOf(source);
  let decode: Decoder | undefined;
  let endedInReturn = false;
  for await (const bytes of withWholeHead(unzipped(source))) {
    decode ??= decoderFor(bytes, file);
    const text = decode(bytes);
    if (!text) continue;
    const rest = endedInReturn && text.startsWith('\n') ? text.slice(1) : text;
    endedInReturn = text.endsWith('\r');
    yield rest.includes('\r') ? rest.replace(/\r\n?/g, '\n') : rest;
  }
  if (decode) yield decode();
}

async function* unzipped(source: TextSource): AsyncGenerator<Buffer> {
  const chunks = withWholeHead(typeof source === 'string' ? createReadStream(source) : source.bytes);
  try {
    const { value: head } = await chunks.next();
    if (!head) return;
    const all = (async function* () {
      yield head;
      yield* chunks;
    })();
    const isGzip = head[0] === 0x1f && head[1] === 0x8b;
    // A failure of either stream reaches the loop that reads the last one.
    yield* isGzip ? pipeline(all, createGunzip({ chunkSize: 64 * 1024 }), () => {}) : all;
  } catch (error) {
    if (!systemCodeOf(error)?.startsWith('Z_')) throw error;
    const file = nameOf(source);
    throw new MusterError('invalid_file', `${file} is a gzip file that is cut short or damaged.`, {
      place: { file },
      hint: 'Copy it again.',
      cause: error,
    });
  } finally {
    await chunks.return(undefined);
  }
}

/** The same bytes, with a first chunk that is long enough to tell the format by. */
async function* withWholeHead(
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): AsyncGenerator<Buffer, undefined> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (!head) {
      yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
      continue;
    }
    head = Buffer.concat([head, chunk]);
    if (head.length < HEAD_BYTES) continue;
    yield head;
    head = undefined;
  }
  if (head?.length) yield head;
}

/** Called without bytes at the end, for what it has held back. */
type Decoder = (bytes?: Buffer) => string;

function decoderFor(head: Buffer, file: string): Decoder {
  if (isBinary(head)) {
    throw new MusterError('invalid_file', `${file} is not text.`, {
      place: { file },
      hint: 'Unpack it if it is an archive, or export it as text or CSV.',
    });
  }
  if (isUtf16(head)) {
    const decoder = iconv.getDecoder(encodingOf(head.subarray(0, HEAD_BYTES)));
    return (bytes) => (bytes ? decoder.write(bytes) : (decoder.end() ?? ''));
  }
  let held: Buffer = Buffer.alloc(0);
  return (bytes) => {
    const all = bytes && held.length > 0 ? Buffer.concat([held, bytes]) : (bytes ?? held);
    const end = bytes ? endOfWholeCharacters(all) : all.length;
    held = all.subarray(end);
    // Files that were joined have a mark at the start of each part.
    return decodeMixed(all.subarray(0, end)).replaceAll('\uFEFF', '');
  };
}

/** Zero bytes alone prove nothing: fixed-width exports and logs truncated in place have them. */
function isBinary(head: Buffer): boolean {
  if (!looksBinary(head)) return false;
  if (head.toString('latin1', 0, 5) === '%PDF-' || head.toString('latin1', 257, 262) === 'ustar') return true;
  const filled = head.subarray(0, HEAD_BYTES).filter((byte) => byte !== 0);
  const controls = filled.filter((byte) => byte < 9 || (byte > 13 && byte < 27));
  return controls.length > filled.length / 100;
}

function endOfWholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return bytes.length - back;
  }
  return bytes.length;
}

/** Decides line by line, so that one stray byte in a log does not garble the UTF-8 around it. */
function decodeMixed(bytes: Buffer): string {
  // Detection reads about 15 MB a second, which would add a minute to a log of 1 GB.
  if (isUtf8(bytes)) return bytes.toString('utf8');
  return bytes
    .toString('latin1')
    .replace(/[^\r\n]+/g, (line) =>
      /[\x80-\xFF]/.test(line) ? decodeText(Buffer.from(line, 'latin1')) : line,
    );
}
