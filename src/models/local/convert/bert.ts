import {
  TOKEN_TYPES,
  dimensions,
  numberIn,
  vocabulary,
  type Architecture,
  type ModelFiles,
} from './architecture.ts';
import { F32 } from './encodings.ts';
import type { Metadata } from './gguf.ts';

const MEAN_POOLING = 1;

/** WordPiece marks the pieces that continue a word; llama.cpp marks those that start one. */
function respell(token: string): string {
  return token.startsWith('##') ? token.slice(2) : `▁${token}`;
}

function metadata(files: ModelFiles): Metadata {
  const { config } = files;
  const { tokens, types } = vocabulary(files);
  const idOf = (token: string): number => {
    if (!tokens.includes(token)) throw new Error(`its tokenizer has no ${token}`);
    return tokens.indexOf(token);
  };
  return {
    ...dimensions('bert', config),
    'bert.attention.layer_norm_epsilon': { float: numberIn(config, 'layer_norm_eps') },
    'bert.attention.causal': false,
    'bert.pooling_type': MEAN_POOLING,
    'tokenizer.ggml.model': 'bert',
    'tokenizer.ggml.token_type_count': numberIn(config, 'type_vocab_size'),
    'tokenizer.ggml.tokens': tokens.map((token, id) =>
      types[id] === TOKEN_TYPES.normal ? respell(token) : token,
    ),
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.bos_token_id': idOf('[CLS]'),
    'tokenizer.ggml.eos_token_id': idOf('[SEP]'),
    // The format spells it so.
    'tokenizer.ggml.seperator_token_id': idOf('[SEP]'),
    'tokenizer.ggml.unknown_token_id': idOf('[UNK]'),
    'tokenizer.ggml.padding_token_id': idOf('[PAD]'),
  };
}

export const BERT: Architecture = {
  matrices: F32,
  embeddings: F32,
  extraFiles: [],
  metadata,
  modules: {
    'embeddings.word_embeddings': 'token_embd',
    'embeddings.position_embeddings': 'position_embd',
    'embeddings.token_type_embeddings': 'token_types',
    'embeddings.LayerNorm': 'token_embd_norm',
    'encoder.layer.#.attention.self.query': 'blk.#.attn_q',
    'encoder.layer.#.attention.self.key': 'blk.#.attn_k',
    'encoder.layer.#.attention.self.value': 'blk.#.attn_v',
    'encoder.layer.#.attention.output.dense': 'blk.#.attn_output',
    'encoder.layer.#.attention.output.LayerNorm': 'blk.#.attn_output_norm',
    'encoder.layer.#.intermediate.dense': 'blk.#.ffn_up',
    'encoder.layer.#.output.dense': 'blk.#.ffn_down',
    'encoder.layer.#.output.LayerNorm': 'blk.#.layer_output_norm',
  },
  unused: /^pooler\.|\.position_ids$/,
};
