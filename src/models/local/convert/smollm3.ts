import { numberIn, type Architecture, type ModelFiles } from './architecture.ts';
import { Q4_K, Q8_0 } from './encodings.ts';
import type { Metadata } from './gguf.ts';
import { LLAMA, decoderMetadata } from './llama.ts';
import { TEMPLATE } from './model-folder.ts';

const MOSTLY_Q4_K_S = 14;
/** llama.cpp leaves positions out of every fourth layer, whatever the file says. */
const NO_ROPE_INTERVAL = 4;

function metadata(files: ModelFiles): Metadata {
  const { config } = files;
  if (
    config.rope_scaling ||
    numberIn(config, 'no_rope_layer_interval', NO_ROPE_INTERVAL) !== NO_ROPE_INTERVAL
  ) {
    throw new Error("it encodes positions in another way than SmolLM3's");
  }
  return decoderMetadata(files, { architecture: 'smollm3', splitter: 'smaug-bpe', fileType: MOSTLY_Q4_K_S });
}

/** Its tensors have Llama's names and order. */
export const SMOLLM3: Architecture = {
  ...LLAMA,
  matrices: Q4_K,
  embeddings: Q8_0,
  extraFiles: [TEMPLATE],
  metadata,
};
