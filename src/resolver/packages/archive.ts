import { gunzipSync, gzipSync } from 'node:zlib';
import { Header, Parser, Pax, type ReadEntry } from 'tar';
import { MusterError, messageOf, systemCodeOf } from '../../core/errors.ts';
import { isPortablePath } from './manifest.ts';
import {
  createSizeGuard,
  inPathOrder,
  MAX_PACKAGE_BYTES,
  MAX_PACKAGE_FILES,
  tooLarge,
  type Files,
} from './package.ts';

const BLOCK = 512;
const END = Buffer.alloc(2 * BLOCK);
/** The files, and room for their headers. */
export const MAX_ARCHIVE_BYTES: number = MAX_PACKAGE_BYTES + MAX_PACKAGE_FILES * 4 * BLOCK;

/** A `.tgz` with no dates or owners, so that the same files give the same archive. */
export function writeArchive(files: Files): Buffer {
  const blocks = inPathOrder(files).flatMap(([path, { bytes, executable }]) => {
    const header = Buffer.alloc(BLOCK);
    const mode = executable ? 0o755 : 0o644;
    const needsPax = new Header({ path, mode, size: bytes.length, type: 'File', mtime: new Date(0) }).encode(
      header,
    );
    const padding = Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), header, bytes, padding];
  });
  return gzipSync(Buffer.concat([...blocks, END]));
}

function pathOf(entry: ReadEntry): string {
  const path = entry.path.replace(/^\.\//, '');
  if (entry.type !== 'File')
    throw new Error(`${JSON.stringify(path)} is a ${entry.type}, not a regular file`);
  if (!isPortablePath(path))
    throw new Error(`${JSON.stringify(path)} is not a path inside the agent's folder`);
  return path;
}

function parseTar(tar: Buffer, what: string): Files {
  const files: Files = new Map();
  // The parser takes an archive of no files for a broken one.
  if (tar.equals(END)) return files;
  const guard = createSizeGuard(what);
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  parser.on('entry', (entry: ReadEntry) => {
    if (entry.type === 'Directory') return entry.resume();
    const path = pathOf(entry);
    guard(entry.size);
    const chunks: Buffer[] = [];
    const executable = ((entry.mode ?? 0) & 0o100) !== 0;
    entry.on('end', () => files.set(path, { bytes: Buffer.concat(chunks), executable }));
    entry.on('data', (chunk) => chunks.push(chunk));
  });
  parser.on('error', (error: Error) => {
    throw error;
  });
  parser.end(tar);
  return files;
}

/** Unpacks into memory, so no entry of an archive ever steers a write. `what` names it in errors. */
export function readArchive(archive: Buffer, what: string): Files {
  try {
    return parseTar(gunzipSync(archive, { maxOutputLength: MAX_ARCHIVE_BYTES }), what);
  } catch (error) {
    if (error instanceof MusterError) throw error;
    if (systemCodeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(what);
    throw new MusterError('integrity_failed', `${what} is damaged or unsafe: ${messageOf(error)}.`, {
      hint: 'Nothing of it was used. Ask its publisher for a sound version.',
      cause: error,
    });
  }
}
