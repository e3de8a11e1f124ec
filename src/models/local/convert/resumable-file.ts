// A file that is written in sections, and goes on after a kill. Until it is whole, its first 8 bytes say how
// much of it has reached the disk. Its length does not show that: a crash can leave a tail of anything.
import { constants, open, type FileHandle } from 'node:fs/promises';

export interface Section {
  length: number;
  /** Each piece is written before the next is asked for, so they may share a buffer. */
  pieces(): AsyncIterable<Uint8Array>;
}

const MARK_BYTES = 8;
/** Each waits for the disk, so there are only about this many in a file. */
const CHECKPOINTS = 50;

async function writeAt(file: FileHandle, bytes: Uint8Array, position: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
  }
}

async function readMark(file: FileHandle): Promise<number> {
  const { buffer } = await file.read(Buffer.alloc(MARK_BYTES), 0, MARK_BYTES, 0);
  const mark = Number(buffer.readBigUInt64LE());
  return mark <= (await file.stat()).size ? mark : 0;
}

async function writeMark(file: FileHandle, length: number): Promise<void> {
  await file.datasync();
  const mark = Buffer.alloc(MARK_BYTES);
  mark.writeBigUInt64LE(BigInt(length));
  await writeAt(file, mark, 0);
}

/** Writes `head` and the sections, less what an earlier call with the same content and path has written. */
export async function writeResumably(
  path: string,
  { head, sections }: { head: Uint8Array; sections: Section[] },
  onProgress: (done: number, total: number) => void,
  signal: AbortSignal,
): Promise<void> {
  const total = sections.reduce((sum, { length }) => sum + length, head.length);
  const file = await open(path, constants.O_RDWR | constants.O_CREAT);
  try {
    let safe = await readMark(file);
    await file.truncate(safe);
    if (safe < head.length) await writeAt(file, head.subarray(MARK_BYTES), MARK_BYTES);
    let position = head.length;
    for (const section of sections) {
      if (position + section.length <= safe) {
        position += section.length;
        continue;
      }
      for await (const piece of section.pieces()) {
        signal.throwIfAborted();
        await writeAt(file, piece, position);
        position += piece.length;
        onProgress(position, total);
      }
      if (position - safe >= total / CHECKPOINTS) await writeMark(file, (safe = position));
    }
    await file.datasync();
    await writeAt(file, head.subarray(0, MARK_BYTES), 0);
    await file.datasync();
  } finally {
    await file.close();
  }
}
