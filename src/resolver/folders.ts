import { readdirSync, readFileSync } from 'node:fs';
import { systemCodeOf } from '../core/errors.ts';
import { tryParseJson } from '../core/json.ts';
import { compareText } from '../core/text.ts';
import { statIfPresent } from '../system/files.ts';
import { decodeText } from '../system/text-file.ts';

/** The names in a folder as the disk spells them, in order. A folder that is not there has none. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort(compareText);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '')) return [];
    throw error;
  }
}

export function isFile(path: string): boolean {
  return statIfPresent(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statIfPresent(path)?.isDirectory() ?? false;
}

/** `undefined` when the file is absent or is not JSON. */
export function readJsonIfSound(file: string): unknown {
  return isFile(file) ? tryParseJson(decodeText(readFileSync(file))) : undefined;
}
