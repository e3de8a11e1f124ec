import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import iconv from 'iconv-lite';
import { decodeText, formatBytes, looksBinary } from '../../system/text-file.ts';
import { MAX_READ_BYTES } from './limits.ts';

export const USER_AGENT = 'muster-agents';

function decompressed(response: IncomingMessage): Readable {
  const encoding = response.headers['content-encoding'] ?? '';
  if (!/^(gzip|deflate|br)$/.test(encoding) || response.headers['content-length'] === '0') return response;
  // A failure reaches whoever reads the stream.
  return pipeline(response, encoding === 'br' ? createBrotliDecompress() : createUnzip(), () => {});
}

/** Servers say Latin-1 by default, whatever they send, so that counts as saying nothing. */
function declaredCharset(type: string): string | undefined {
  const charset = /charset="?(?!iso-8859-1\b|windows-1252)([\w-]+)/i.exec(type)?.[1];
  return charset && iconv.encodingExists(charset) ? charset : undefined;
}

/** A response's body as text for a model. What is binary, or over the limit, is replaced by a note. */
export async function responseText(response: IncomingMessage): Promise<string> {
  const type = response.headers['content-type'] ?? '';
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of decompressed(response) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_READ_BYTES) break;
  }
  const bytes = Buffer.concat(chunks);
  if (looksBinary(bytes)) return `[The response is not text: ${type || 'its type is unknown'}.]`;
  const note =
    size > MAX_READ_BYTES ? `\n[Truncated: only the first ${formatBytes(MAX_READ_BYTES)} were read.]` : '';
  return decodeText(bytes, declaredCharset(type)) + note;
}

export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

export function statusOf({ statusCode, statusMessage = '' }: IncomingMessage): string {
  return `HTTP ${statusCode} ${statusMessage}`.trim();
}
