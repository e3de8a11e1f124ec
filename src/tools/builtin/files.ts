import { readFileSync, statSync } from 'node:fs';
import { readFile as readBytes } from 'node:fs/promises';
import { MusterError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { clip, plural } from '../../core/text.ts';
import type { ToolRunner } from '../../core/tool.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { decodeText, isUtf16, formatBytes, looksBinary } from '../../system/text-file.ts';
import { MAX_RESULT_CHARACTERS } from '../calling/limits.ts';
import { readablePath, writablePath } from './paths.ts';

const MAX_FILE_BYTES: number = 64 * 1024 * 1024;
/** Up to this size, the trips through the thread pool cost more than the read. */
const SMALL_FILE_BYTES = 64 * 1024;
/** Leaves room for the note that says how to read on. */
const PAGE_CHARACTERS = MAX_RESULT_CHARACTERS - 200;

/** The last change begun on each file. A model makes its edits at once, and none may undo another. */
const changes = new Map<string, Promise<unknown>>();

function refuse(message: string): never {
  throw new MusterError('invalid_input', message);
}

/** The bytes of a text file. `name` is what the model calls it. */
export async function readTextBytes(path: string, name: string): Promise<Buffer> {
  const stats = statSync(path);
  if (!stats.isFile()) refuse(`${name} is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}.`);
  if (stats.size > MAX_FILE_BYTES) {
    refuse(`${name} is ${formatBytes(stats.size)}, and the limit is ${formatBytes(MAX_FILE_BYTES)}.`);
  }
  const bytes = stats.size <= SMALL_FILE_BYTES ? readFileSync(path) : await readBytes(path);
  return looksBinary(bytes) ? refuse(`${name} is not a text file.`) : bytes;
}

async function inTurn<T>(path: string, change: () => Promise<T>): Promise<T> {
  const turn = (changes.get(path) ?? Promise.resolve()).then(change, change);
  changes.set(path, turn);
  try {
    return await turn;
  } finally {
    if (changes.get(path) === turn) changes.delete(path);
  }
}

export const readFile: ToolRunner = async (args, context) => {
  const { path, offset = 1, limit = Infinity } = args as { path: string; offset?: number; limit?: number };
  const text = decodeText(await readTextBytes(readablePath(path, context), path));
  if (offset === 1 && limit === Infinity && text.length <= PAGE_CHARACTERS) return text;

  const lines = text.replace(/\n$/, '').split('\n');
  if (offset > lines.length) refuse(`${path} has only ${plural(lines.length, 'line')}.`);
  const page: string[] = [];
  let size = 0;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    size += line.length + 1;
    if (size > PAGE_CHARACTERS && page.length > 0) break;
    page.push(
      line.length > PAGE_CHARACTERS
        ? `${clip(line, PAGE_CHARACTERS)} [Truncated: the line is longer.]`
        : line,
    );
  }
  const last = offset + page.length - 1;
  const note = `[Truncated: these are lines ${offset} to ${last} of ${lines.length}. Read on with offset ${last + 1}.]`;
  return [...page, ...(last < lines.length ? [note] : [])].join('\n');
};

export const writeFile: ToolRunner = async (args, context) => {
  const { path, content } = args as { path: string; content: string };
  const file = writablePath(path, context);
  await inTurn(file, () => writeFileAtomic(file, content));
  return `Wrote ${formatBytes(Buffer.byteLength(content))} to ${path}.`;
};

/** The model read the file with `\n`, so its text is matched with any line ends, and the file keeps its own. */
function piecesAround(content: string, oldText: string): string[] {
  if (!content.includes('\r')) return content.split(oldText);
  const unified = (text: string): string => text.replace(/\r\n?/g, '\n');
  const wanted = unified(oldText);
  let at = 0;
  /** The next part of the content, which reads as this text. */
  const take = (text: string): string => {
    const start = at;
    for (let left = text.length; left > 0; left--) at += content.startsWith('\r\n', at) ? 2 : 1;
    return content.slice(start, at);
  };
  return unified(content)
    .split(wanted)
    .map((piece, index) => {
      if (index > 0) take(wanted);
      return take(piece);
    });
}

/** The file's content after a call of `edit_file`. */
export function editedBytes(bytes: Buffer, args: JsonObject): { bytes: Buffer; found: number } {
  const edit = args as { path: string; old_text: string; new_text: string; replace_all?: boolean };
  const { path } = edit;
  if (edit.old_text === '') refuse('old_text is empty. To write a whole file, use write_file.');
  const encoding = isUtf16(bytes) ? 'utf16le' : 'utf8';
  const content = bytes.toString(encoding);
  if (decodeText(bytes, encoding) !== decodeText(bytes) || !Buffer.from(content, encoding).equals(bytes)) {
    refuse(`${path} is not in UTF-8, and an edit would damage its other characters.`);
  }
  const pieces = piecesAround(content, edit.old_text);
  const found = pieces.length - 1;
  if (found === 0) refuse(`old_text does not occur in ${path}. Read the file, and copy the text exactly.`);
  if (found > 1 && !edit.replace_all) {
    refuse(`old_text occurs ${found} times in ${path}. Give more of the text around it, or set replace_all.`);
  }
  const newText = content.includes('\r\n') ? edit.new_text.replace(/\r?\n/g, '\r\n') : edit.new_text;
  return { bytes: Buffer.from(pieces.join(newText), encoding), found };
}

export const editFile: ToolRunner = async (args, context) => {
  const { path } = args as { path: string };
  readablePath(path, context);
  const file = writablePath(path, context);
  return inTurn(file, async () => {
    const { bytes, found } = editedBytes(await readTextBytes(file, path), args);
    await writeFileAtomic(file, bytes);
    return `Replaced ${plural(found, 'occurrence')} in ${path}.`;
  });
};
