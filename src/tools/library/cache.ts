// Parsing the YAML of thousands of tools takes seconds, and reading them back as JSON takes milliseconds.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAX_TOOL_LIBRARY_BYTES } from '../../config/limits.ts';
import { parseToolLibrary, readToolLibrary, type ToolLibraryFile } from '../../config/tool-library.ts';
import { isError } from '../../core/diagnostic.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import { sha256 } from '../../system/digest.ts';
import { makeFolder } from '../../system/files.ts';
import { packageVersion } from '../../system/package.ts';
import { readTextFile } from '../../system/text-file.ts';
import { holdsSecret, settingsOf } from '../calling/settings.ts';

export type Library = Omit<ToolLibraryFile, 'locate'>;

const CACHE_FORMAT = 1;
/** A smaller file is parsed as quickly as its copy is found. */
const MIN_CACHED_BYTES = 16 * 1024;

function readCopy(path: string, key: string): Library['tools'] | undefined {
  try {
    const copy = tryParseJson(readFileSync(path, 'utf8'));
    if (!isObject(copy) || copy.key !== key || !isObject(copy.tools)) return undefined;
    return Object.setPrototypeOf(copy.tools, null) as Library['tools'];
  } catch {
    return undefined;
  }
}

function writeCopy(path: string, key: string, tools: Library['tools']): void {
  try {
    const draft = `${path}.${process.pid}.tmp`;
    makeFolder(dirname(path));
    writeFileSync(draft, JSON.stringify({ key, tools }), { mode: 0o600 });
    renameSync(draft, path);
  } catch {
    // A home that cannot be written only costs time.
  }
}

/** Each library has one copy under `home`, which is good for exactly the content that it was made from. */
export function loadLibrary(file: string, size: number, home: string): Library {
  if (size < MIN_CACHED_BYTES || size > MAX_TOOL_LIBRARY_BYTES) return readToolLibrary(file);
  const text = readTextFile(file, MAX_TOOL_LIBRARY_BYTES);
  const path = join(home, 'cache', 'tool-libraries', `${sha256(file).slice(0, 32)}.json`);
  const key = `${CACHE_FORMAT} ${packageVersion()} ${sha256(text)}`;
  const tools = readCopy(path, key);
  if (tools) return { file, tools, brokenTools: new Map(), diagnostics: [] };

  const library = parseToolLibrary(text, file);
  const hasSecret = Object.values(library.tools).some((definition) => holdsSecret(settingsOf(definition)));
  if (!hasSecret && !library.diagnostics.some(isError)) writeCopy(path, key, library.tools);
  return library;
}
