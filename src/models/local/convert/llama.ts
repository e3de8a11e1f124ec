import { dimensions, numberIn, vocabulary, type Architecture, type ModelFiles } from './architecture.ts';
import { Q8_0 } from './encodings.ts';
import type { Metadata } from './gguf.ts';

const MOSTLY_Q8_0 = 7;

/** PyTorch rotates row i of a head with row i + half; llama.cpp rotates neighbours. */
function interleaveHalves(values: Float32Array, width: number, heads: number): Float32Array {
  const result = new Float32Array(values.length);
  const rows = values.length / width;
  const headRows = rows / heads;
  for (let row = 0; row < rows; row++) {
    const inHead = row % headRows;
    const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headRows / 2);
    result.set(values.subarray(from * width, (from + 1) * width), row * width);
  }
  return result;
}

function keyValueHeads(config: ModelFiles['config']): number {
  return numberIn(config, 'num_key_value_heads', numberIn(config, 'num_attention_heads'));
}

/** The metadata of any model that is built like Llama. `splitter` is llama.cpp's name for its pre-tokenizer. */
export function decoderMetadata(
  files: ModelFiles,
  { architecture, splitter, fileType }: { architecture: string; splitter: string; fileType: number },
): Metadata {
  const { config, tokenizer, chatTemplate } = files;
  const { tokens, types } = vocabulary(files);
  return {
    ...dimensions(architecture, config),
    'general.file_type': fileType,
    'general.quantization_version': 2,
    [`${architecture}.vocab_size`]: tokens.length,
    [`${architecture}.attention.head_count_kv`]: keyValueHeads(config),
    [`${architecture}.attention.layer_norm_rms_epsilon`]: { float: numberIn(config, 'rms_norm_eps') },
    [`${architecture}.rope.freq_base`]: { float: numberIn(config, 'rope_theta', 10_000) },
    [`${architecture}.rope.dimension_count`]:
      numberIn(config, 'hidden_size') / numberIn(config, 'num_attention_heads'),
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': splitter,
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.merges': (tokenizer.model.merges ?? []).map((pair) => [pair].flat().join(' ')),
    'tokenizer.ggml.bos_token_id': numberIn(config, 'bos_token_id'),
    'tokenizer.ggml.eos_token_id': numberIn(config, 'eos_token_id'),
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.ggml.add_space_prefix': false,
    ...(chatTemplate !== undefined && { 'tokenizer.chat_template': chatTemplate }),
  };
}

function metadata(files: ModelFiles): Metadata {
  // Another way of splitting text, or scaled positions, would load and then answer badly.
  const splitter = JSON.stringify(files.tokenizer.pre_tokenizer ?? null);
  if (!splitter.includes('"Digits"') || !splitter.includes('"ByteLevel"') || files.config.rope_scaling) {
    throw new Error("it is a Llama model that is not of SmolLM2's kind");
  }
  return decoderMetadata(files, { architecture: 'llama', splitter: 'smollm', fileType: MOSTLY_Q8_0 });
}

export const LLAMA: Architecture = {
  matrices: Q8_0,
  embeddings: Q8_0,
  extraFiles: [],
  metadata,
  modules: {
    'model.embed_tokens': 'token_embd',
    'model.norm': 'output_norm',
    lm_head: 'output',
    'model.layers.#.input_layernorm': 'blk.#.attn_norm',
    'model.layers.#.self_attn.q_proj': 'blk.#.attn_q',
    'model.layers.#.self_attn.k_proj': 'blk.#.attn_k',
    'model.layers.#.self_attn.v_proj': 'blk.#.attn_v',
    'model.layers.#.self_attn.o_proj': 'blk.#.attn_output',
    'model.layers.#.post_attention_layernorm': 'blk.#.ffn_norm',
    'model.layers.#.mlp.gate_proj': 'blk.#.ffn_gate',
    'model.layers.#.mlp.up_proj': 'blk.#.ffn_up',
    'model.layers.#.mlp.down_proj': 'blk.#.ffn_down',
  },
  unused: /\.inv_freq$/,
  reorder(name, config) {
    if (!/\.[qk]_proj\./.test(name)) return undefined;
    const heads = name.includes('q_proj') ? numberIn(config, 'num_attention_heads') : keyValueHeads(config);
    return (values, width) => interleaveHalves(values, width, heads);
  },
};
