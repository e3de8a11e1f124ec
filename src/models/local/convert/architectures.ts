// Which models can be converted, and how large the result will be.
import { MusterError, messageOf } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { numberIn, type Architecture } from './architecture.ts';
import { BERT } from './bert.ts';
import { encodedBytes } from './encodings.ts';
import { LLAMA } from './llama.ts';
import { SMOLLM3 } from './smollm3.ts';

export function inconvertible(name: string, cause: unknown): MusterError {
  return new MusterError('model_unavailable', `Could not convert ${name} to GGUF: ${messageOf(cause)}.`, {
    hint: 'Muster converts SmolLM3, SmolLM2 and BERT weights. Name a GGUF file of any other model.',
    cause,
  });
}

export function architectureOf({ model_type: type }: JsonObject): Architecture {
  if (type === 'smollm3') return SMOLLM3;
  if (type === 'llama') return LLAMA;
  if (type === 'bert') return BERT;
  throw new Error(`its model_type is ${JSON.stringify(type)}`);
}

/** A token with its type and its share of the merges, rounded up. */
const BYTES_A_TOKEN = 80;

/** Needs only the size of the weights, so it is known before they are fetched. */
export function estimateGgufBytes(config: JsonObject, weightBytes: number): number {
  const { matrices, embeddings } = architectureOf(config);
  const values = weightBytes / ((config.torch_dtype ?? config.dtype) === 'float32' ? 4 : 2);
  const tokens = numberIn(config, 'vocab_size');
  const tables = config.tie_word_embeddings === false ? 2 : 1;
  const embedded = Math.min(values, tables * tokens * numberIn(config, 'hidden_size'));
  return (
    encodedBytes(embeddings, embedded) + encodedBytes(matrices, values - embedded) + tokens * BYTES_A_TOKEN
  );
}
