// The files in which a model is published as safetensors.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { clip } from '../../../core/text.ts';
import { sha256 } from '../../../system/digest.ts';
import { readTextFile } from '../../../system/text-file.ts';
import type { ModelFiles } from './architecture.ts';

export const CONFIG = 'config.json';
export const TOKENIZER = 'tokenizer.json';
export const TOKENIZER_CONFIG = 'tokenizer_config.json';
export const TEMPLATE = 'chat_template.jinja';
export const WEIGHTS = 'model.safetensors';
/** Names the shards of weights that are in several files. */
export const INDEX = 'model.safetensors.index.json';

export const MAX_TEXT_BYTES: number = 64 * 1024 * 1024;
/** A shard's name goes into a path and an address, so it can hold no separator and cannot start with a dot. */
const SHARD_NAME = /^\w[\w.-]{0,200}\.safetensors$/;

export function parseObject(text: string, name: string): JsonObject {
  const value = tryParseJson(text);
  if (isObject(value)) return value;
  throw new Error(`its ${name} is not a JSON object`);
}

export function readObject(folder: string, name: string): JsonObject {
  return parseObject(readTextFile(join(folder, name), MAX_TEXT_BYTES), name);
}

export function readModelFiles(folder: string): ModelFiles {
  const inConfig = readObject(folder, TOKENIZER_CONFIG).chat_template;
  const file = join(folder, TEMPLATE);
  const template = existsSync(file) ? readTextFile(file, MAX_TEXT_BYTES) : inConfig;
  return {
    config: readObject(folder, CONFIG),
    tokenizer: readObject(folder, TOKENIZER) as unknown as ModelFiles['tokenizer'],
    chatTemplate: typeof template === 'string' ? template : undefined,
  };
}

export function shardsIn({ weight_map: places }: JsonObject): string[] {
  const shards = [...new Set(Object.values(isObject(places) ? places : {}))].map((name) => {
    if (typeof name === 'string' && SHARD_NAME.test(name)) return name;
    throw new Error(
      `its ${INDEX} names ${clip(JSON.stringify(name), 80)}, which is not a plain .safetensors file`,
    );
  });
  if (shards.length === 0) throw new Error(`its ${INDEX} names no file`);
  return shards.sort();
}

/** The paths of a folder's weights, in order. */
export function weightFiles(folder: string): string[] {
  const present = readdirSync(folder).sort();
  const names = present.includes(INDEX)
    ? shardsIn(readObject(folder, INDEX))
    : present.filter((name) => name.endsWith('.safetensors'));
  const absent = names.find((name) => !present.includes(name));
  if (absent) throw new Error(`its shard ${absent} is missing`);
  if (names.length === 0) throw new Error('it has no .safetensors file');
  return names.map((name) => join(folder, name));
}

/** Changes when the weights or their JSON files do. It is in converted files' names, so its recipe is fixed. */
export function fingerprint(folder: string): string {
  const files = readdirSync(folder)
    .filter((name) => /\.(json|safetensors)$/.test(name))
    .map((name) => {
      const { size, mtimeMs } = statSync(join(folder, name));
      return [name, size, mtimeMs];
    });
  return sha256(JSON.stringify([folder, files])).slice(0, 12);
}
