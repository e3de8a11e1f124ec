import { createWriteStream } from 'node:fs';
import { open, readdir, rename, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { MusterError, messageOf, systemCodeOf } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Reporter } from '../../../core/workspace.ts';
import { formatBytes, readTextFile } from '../../../system/text-file.ts';
import type { Architecture, ModelFiles } from './architecture.ts';
import { BERT } from './bert.ts';
import { ggufBytes, storedBytes, type GgufTensor } from './gguf.ts';
import { LLAMA } from './llama.ts';
import { Q8_BLOCK_VALUES } from './quantize.ts';
import { readTensors, type StoredTensor } from './safetensors.ts';

const MAX_JSON_BYTES = 64 * 1024 * 1024;
/** Small enough that the lock is refreshed, and Ctrl-C heard, between pieces. */
const ROWS_AT_ONCE = 1024;

function readJson<T = JsonObject>(folder: string, name: string): T {
  return JSON.parse(readTextFile(join(folder, name), MAX_JSON_BYTES)) as T;
}

function inconvertible(name: string, cause: unknown): MusterError {
  const isFull = systemCodeOf(cause) === 'ENOSPC';
  return new MusterError(
    isFull ? 'file_system' : 'model_unavailable',
    `Could not convert ${name} to GGUF: ${messageOf(cause)}.`,
    {
      hint: isFull
        ? 'Free some space, and run the command again.'
        : 'Muster converts SmolLM2 and BERT weights. Name a GGUF file of any other model.',
      cause,
    },
  );
}

export function architectureOf(folder: string, name: string): Architecture {
  try {
    const type = readJson(folder, 'config.json').model_type;
    if (type === 'llama') return LLAMA;
    if (type === 'bert') return BERT;
    throw new Error(`its model_type is ${JSON.stringify(type)}`);
  } catch (error) {
    throw inconvertible(name, error);
  }
}

function translate(stored: StoredTensor, architecture: Architecture, config: JsonObject): GgufTensor {
  const { name, shape } = stored;
  const dot = name.lastIndexOf('.');
  const module = architecture.modules[name.slice(0, dot).replace(/\d+/, '#')];
  if (!module) throw new Error(`the tensor ${name} is unknown`);
  const width = shape.at(-1) ?? 1;
  const count = shape.reduce((product, side) => product * side, 1);
  const reorder = architecture.reorder?.(name, config);
  return {
    name: module.replace('#', /\d+/.exec(name)?.[0] ?? '') + name.slice(dot),
    shape,
    quantized: architecture.quantized && shape.length === 2 && width % Q8_BLOCK_VALUES === 0,
    async *values() {
      if (reorder) return yield reorder(await stored.read(0, count), shape.length === 2 ? width : 1);
      const step = ROWS_AT_ONCE * width;
      for (let start = 0; start < count; start += step)
        yield stored.read(start, Math.min(step, count - start));
    },
  };
}

/** Writes a folder of safetensors weights as one GGUF file. The caller holds the target's lock. */
export async function convertToGguf(
  folder: string,
  target: string,
  { name, reporter, signal }: { name: string; reporter: Reporter; signal: AbortSignal },
): Promise<void> {
  const architecture = architectureOf(folder, name);
  const draft = `${target}.part`;
  const handles: FileHandle[] = [];
  try {
    const files: ModelFiles = {
      config: readJson(folder, 'config.json'),
      tokenizerConfig: readJson(folder, 'tokenizer_config.json'),
      tokenizer: readJson(folder, 'tokenizer.json'),
    };
    const metadata = { ...architecture.metadata(files), 'general.name': name };
    for (const file of (await readdir(folder)).sort()) {
      if (file.endsWith('.safetensors')) handles.push(await open(join(folder, file)));
    }
    const tensors = (await Promise.all(handles.map(readTensors)))
      .flat()
      .filter((stored) => !architecture.unused.test(stored.name))
      .map((stored) => translate(stored, architecture, files.config));
    if (tensors.length === 0) throw new Error('it has no .safetensors file');

    const total = tensors.reduce((sum, tensor) => sum + storedBytes(tensor), 0);
    reporter.note(`Converting ${name} to GGUF, once (${formatBytes(total)}).`);
    await pipeline(ggufBytes(metadata, tensors), createWriteStream(draft, { flush: true }), { signal });
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    signal.throwIfAborted();
    throw inconvertible(name, error);
  } finally {
    await Promise.all(handles.map((handle) => handle.close()));
  }
}
