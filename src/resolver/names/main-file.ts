import { basename, dirname, join, resolve } from 'node:path';
import { isObject } from '../../core/json.ts';
import { readTextFile } from '../../system/text-file.ts';
import { isFile, namesIn, readJsonIfSound } from '../folders.ts';
import { readRecord } from '../installs/installed.ts';

export const DEXTO_INDEX = 'agent-registry.json';

const USUAL_NAMES = ['agent.yml', 'agent.yaml', 'root_agent.yaml'];
const MAX_PEEKED_BYTES = 1024 * 1024;

/** A file's text, for a guess that needs no parser. Whatever is wrong with it is reported when it is loaded. */
export function peek(file: string): string {
  try {
    return readTextFile(file, MAX_PEEKED_BYTES);
  } catch {
    return '';
  }
}

function isToolLibrary(file: string): boolean {
  if (/^tool_library\.ya?ml$/i.test(basename(file))) return true;
  const keys = Array.from(peek(file).matchAll(/^(\w+) *:/gm), ([, key]) => key);
  return (
    keys.includes('tools') && keys.every((key) => key === 'tools' || key === 'format' || key === 'metadata')
  );
}

/** In a Dexto registry, the index beside a folder names the folder's main file. */
function mainByDextoIndex(folder: string): string | undefined {
  const index = readJsonIfSound(join(dirname(folder), DEXTO_INDEX));
  const entries = isObject(index) && isObject(index.agents) ? Object.values(index.agents) : [];
  for (const { source, main } of entries.filter(isObject)) {
    if (typeof source !== 'string' || typeof main !== 'string') continue;
    if (resolve(dirname(folder), source) === folder && isFile(join(folder, main))) return join(folder, main);
  }
  return undefined;
}

export function mainFileOf(folder: string): string | undefined {
  const record = readRecord(folder);
  const listed = record ? join(folder, record.main) : mainByDextoIndex(folder);
  if (listed) return listed;
  const names = namesIn(folder).filter((name) => !name.startsWith('.'));
  const named = (wanted: string): string[] => names.filter((name) => name.toLowerCase() === wanted);
  return [
    ...USUAL_NAMES.flatMap(named),
    ...names.filter((name) => /\.ya?ml$/i.test(name)),
    ...named('agent.json'),
  ]
    .map((name) => join(folder, name))
    .find((file) => isFile(file) && !isToolLibrary(file));
}

/** A top-level key of an agent file, read without a parser, where a wrong guess would do no harm. */
export function peekKey(text: string, key: 'name' | 'version'): string | undefined {
  return new RegExp(`^(?:${key}|\\{?\\s{0,4}"${key}"): *["']?([\\w.+-]+)["']?(?:,|\\s*(#.*)?$)`, 'm').exec(
    text,
  )?.[1];
}
