// What was fetched becomes files in its sources' own formats. A run reads them from memory, as it would from a folder.
import { mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { JsonObject } from '../../../core/json.ts';
import { makeFolder } from '../../../system/files.ts';
import { formatTime } from '../words.ts';

const MAX_NAME_LENGTH = 100;

/** In milliseconds since 1970. */
export interface Period {
  from: number;
  to: number;
}

/** Those of one path are joined. Each document becomes a line, and its `query` finds what it holds. */
export interface FetchedFile {
  path: string;
  documents: JsonObject[];
}

/** One that every file system takes, and that the reader does not take for a baseline's. */
export function fileName(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^\w-]+/g, '_')
    .replaceAll('baseline', 'base_line')
    .slice(0, MAX_NAME_LENGTH);
}

/** Into a new folder under `parent`, which only its owner can open. Gives that folder. */
export async function saveFiles(parent: string, texts: Map<string, string>, time: number): Promise<string> {
  makeFolder(parent);
  const folder = await mkdtemp(join(parent, `${formatTime(time).replaceAll(':', '')}-`));
  for (const [path, text] of texts) {
    makeFolder(dirname(join(folder, path)));
    await writeFile(join(folder, path), text);
  }
  return folder;
}
