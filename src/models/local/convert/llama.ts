import { dimensions, numberIn, vocabulary, type Architecture, type ModelFiles } from './architecture.ts';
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

function metadata(files: ModelFiles): Metadata {
  const { config, tokenizer, tokenizerConfig } = files;
  // Another way of splitting text, or scaled positions, would load and then answer badly.
  const splitter = JSON.stringify(tokenizer.pre_tokenizer ?? null);
  if (!splitter.includes('"Digits"') || !splitter.includes('"ByteLevel"') || config.rope_scaling) {
    throw new Error("it is a Llama model that is not of SmolLM2's kind");
  }
  const { tokens, types } = vocabulary(files);
  const template = tokenizerConfig.chat_template;
  return {
    ...dimensions('llama', config),
    'general.file_type': MOSTLY_Q8_0,
    'general.quantization_version': 2,
    'llama.vocab_size': tokens.length,
    'llama.attention.head_count_kv': keyValueHeads(config),
    'llama.attention.layer_norm_rms_epsilon': { float: numberIn(config, 'rms_norm_eps') },
    'llama.rope.freq_base': { float: numberIn(config, 'rope_theta', 10_000) },
    'llama.rope.dimension_count': numberIn(config, 'hidden_size') / numberIn(config, 'num_attention_heads'),
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.merges': (tokenizer.model.merges ?? []).map((pair) => [pair].flat().join(' ')),
    'tokenizer.ggml.bos_token_id': numberIn(config, 'bos_token_id'),
    'tokenizer.ggml.eos_token_id': numberIn(config, 'eos_token_id'),
    'tokenizer.ggml.add_bos_token': false,
    'tokenizer.ggml.add_space_prefix': false,
    ...(typeof template === 'string' && { 'tokenizer.chat_template': template }),
  };
}

export const LLAMA: Architecture = {
  quantized: true,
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
