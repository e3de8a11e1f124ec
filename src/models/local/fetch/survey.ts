// Finds out what it takes to get a model. Nothing is written, and no weights are fetched.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MusterError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Environment } from '../../../core/variables.ts';
import { architectureOf, estimateGgufBytes, inconvertible } from '../convert/architectures.ts';
import {
  CONFIG,
  INDEX,
  MAX_TEXT_BYTES,
  TOKENIZER,
  TOKENIZER_CONFIG,
  WEIGHTS,
  parseObject,
  readObject,
  shardsIn,
  weightFiles,
} from '../convert/model-folder.ts';
import { partsOf, sizeOf } from '../disk.ts';
import type { HubSource, ModelSource } from '../reference.ts';
import { downloadText } from './download.ts';
import { denialIn, requireFile, type HubFile } from './hub.ts';

export interface MissingFile extends HubFile {
  /** Where it goes. */
  path: string;
}

export interface Survey {
  /** The weights come last. */
  missing: MissingFile[];
  /** What is still to be downloaded. */
  downloadBytes: number;
  /** The size of the GGUF file; an estimate, if it is converted. */
  keptBytes: number;
  /** The free disk that is needed at the peak. */
  diskBytes: number;
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const restOf = (path: string, size = 0): number => Math.max(0, size - sum(partsOf(path).map(sizeOf)));

/** Where a repository's files wait until they are converted. */
export function sourceFolder(target: string): string {
  return `${target}.source`;
}

function ofConversion(target: string, keptBytes: number, missing: MissingFile[]): Survey {
  const downloadBytes = sum(missing.map(({ path, size }) => restOf(path, size)));
  return { missing, downloadBytes, keptBytes, diskBytes: downloadBytes + restOf(target, keptBytes) };
}

function surveyFolder(folder: string, target: string): Survey {
  const weightBytes = sum(weightFiles(folder).map(sizeOf));
  return ofConversion(target, estimateGgufBytes(readObject(folder, CONFIG), weightBytes), []);
}

/** The hub is asked only about files that are not here, so a conversion goes on with no network. */
async function surveyRepository(
  env: Environment,
  source: HubSource,
  target: string,
  signal: AbortSignal,
): Promise<Survey> {
  const folder = sourceFolder(target);
  const missing: MissingFile[] = [];
  const isHere = (name: string): boolean => existsSync(join(folder, name));

  async function want(name: string): Promise<MissingFile | undefined> {
    if (isHere(name)) return undefined;
    const file = { ...(await requireFile(env, source, name, signal)), path: join(folder, name) };
    missing.push(file);
    return file;
  }
  async function read(name: string): Promise<JsonObject> {
    const file = await want(name);
    if (!file) return readObject(folder, name);
    return parseObject(await downloadText(env, file, `${source.repo}/${name}`, MAX_TEXT_BYTES, signal), name);
  }
  const unlessSharded = (error: unknown): string[] => {
    if (denialIn(error)?.refusedWith) return [WEIGHTS];
    throw error;
  };

  const config = await read(CONFIG);
  for (const name of [TOKENIZER_CONFIG, TOKENIZER, ...architectureOf(config).extraFiles]) await want(name);
  let weightBytes = 0;
  for (const name of isHere(WEIGHTS) ? [WEIGHTS] : await read(INDEX).then(shardsIn, unlessSharded)) {
    weightBytes += (await want(name))?.size ?? sizeOf(join(folder, name));
  }
  return ofConversion(target, estimateGgufBytes(config, weightBytes), missing);
}

/** `target` is where the GGUF file goes. What the hub does not serve is `model_unavailable`. */
export async function survey(
  env: Environment,
  source: ModelSource,
  target: string,
  signal: AbortSignal,
): Promise<Survey> {
  if (source.kind === 'hub' && source.file) {
    const file = await requireFile(env, source, source.file, signal);
    const rest = restOf(target, file.size);
    return {
      missing: [{ ...file, path: target }],
      downloadBytes: rest,
      keptBytes: file.size ?? 0,
      diskBytes: rest,
    };
  }
  try {
    if (source.kind !== 'hub') return surveyFolder(source.path, target);
    return await surveyRepository(env, source, target, signal);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof MusterError) throw error;
    throw inconvertible(source.kind === 'hub' ? source.repo : basename(source.path), error);
  }
}
