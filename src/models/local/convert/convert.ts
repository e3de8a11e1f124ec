import { open, rename, rm, type FileHandle } from 'node:fs/promises';
import { MusterError, messageOf } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Reporter } from '../../../core/workspace.ts';
import { sha256 } from '../../../system/digest.ts';
import { MIN_BYTES_FOR_A_BAR, isDiskFault, partPath, partsOf, removeOtherParts } from '../disk.ts';
import type { Architecture } from './architecture.ts';
import { architectureOf, inconvertible } from './architectures.ts';
import { F32, Q8_0, type Encoding } from './encodings.ts';
import { ggufHeader, tensorSection, type GgufTensor } from './gguf.ts';
import { fingerprint, readModelFiles, weightFiles } from './model-folder.ts';
import { writeResumably, type Section } from './resumable-file.ts';
import { readTensors, type StoredTensor } from './safetensors.ts';

/** Small enough to stay in the processor's cache, and for Ctrl-C to be heard. Every block's size divides it. */
const VALUES_AT_ONCE = 512 * 1024;
const EMBEDDING_MODULES = new Set(['token_embd', 'output']);

function encodingOf(module: string, shape: number[], architecture: Architecture): Encoding {
  const [, width] = shape;
  const wanted = EMBEDDING_MODULES.has(module) ? architecture.embeddings : architecture.matrices;
  if (width === undefined || shape.length > 2) return F32;
  return [wanted, Q8_0].find(({ blockValues }) => width % blockValues === 0) ?? F32;
}

function translate(
  stored: StoredTensor,
  architecture: Architecture,
  config: JsonObject,
  buffer: Float32Array,
): GgufTensor {
  const { name, shape } = stored;
  const dot = name.lastIndexOf('.');
  const module = architecture.modules[name.slice(0, dot).replace(/\d+/, '#')];
  if (!module) throw new Error(`the tensor ${name} is unknown`);
  const count = shape.reduce((product, side) => product * side, 1);
  const reorder = architecture.reorder?.(name, config);
  return {
    name: module.replace('#', /\d+/.exec(name)?.[0] ?? '') + name.slice(dot),
    shape,
    encoding: encodingOf(module, shape, architecture),
    async *values() {
      if (reorder) return yield reorder(await stored.read(0, new Float32Array(count)), shape[1] ?? 1);
      for (let start = 0; start < count; start += buffer.length) {
        yield stored.read(start, buffer.subarray(0, count - start));
      }
    },
  };
}

/** Apart from the writing, so that the tokenizer's many small objects are freed before it. */
async function layOut(
  folder: string,
  name: string,
  weights: FileHandle[],
): Promise<{ head: Uint8Array; sections: Section[] }> {
  const files = readModelFiles(folder);
  const architecture = architectureOf(files.config);
  const metadata = { ...architecture.metadata(files), 'general.name': name };
  const buffer = new Float32Array(VALUES_AT_ONCE);
  const tensors = (await Promise.all(weights.map(readTensors)))
    .flat()
    .filter((stored) => !architecture.unused.test(stored.name))
    .map((stored) => translate(stored, architecture, files.config, buffer));
  if (tensors.length === 0) throw new Error('its weights hold no tensor');
  return { head: ggufHeader(metadata, tensors), sections: tensors.map(tensorSection) };
}

/** Refuses what the small files show cannot be converted, so that its weights need not be fetched. */
export function assertConvertible(folder: string, name: string): void {
  try {
    const files = readModelFiles(folder);
    architectureOf(files.config).metadata(files);
  } catch (error) {
    throw inconvertible(name, error);
  }
}

/**
 * Writes a folder of safetensors weights as one GGUF file, going on from where an earlier call stopped.
 * The caller holds the target's lock.
 */
export async function convertToGguf(
  folder: string,
  target: string,
  { name, reporter, signal }: { name: string; reporter: Reporter; signal: AbortSignal },
): Promise<void> {
  const weights: FileHandle[] = [];
  const showProgress = (done: number, total: number): void => {
    if (total >= MIN_BYTES_FOR_A_BAR) reporter.progress(`Converting ${name}`, done, total, 'bytes');
  };
  try {
    for (const file of weightFiles(folder)) weights.push(await open(file));
    const content = await layOut(folder, name, weights);
    const part = partPath(target, sha256(fingerprint(folder) + sha256(content.head)));
    await removeOtherParts(target, part);
    await writeResumably(part, content, showProgress, signal);
    await rename(part, target);
  } catch (error) {
    signal.throwIfAborted();
    if (isDiskFault(error)) {
      throw new MusterError('file_system', `The conversion of ${name} stopped: ${messageOf(error)}.`, {
        hint: "Check the disk's free space and permissions, and run the command again: it goes on from there.",
        cause: error,
      });
    }
    for (const part of partsOf(target)) await rm(part, { force: true });
    throw inconvertible(name, error);
  } finally {
    await Promise.all(weights.map((file) => file.close()));
  }
}
