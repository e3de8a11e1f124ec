// Tiny models in the safetensors format.
import { QWEN, SMOLLM3 } from '../../src/models/local/known-models.ts';

export const json = (value: unknown) => Buffer.from(JSON.stringify(value));

export const SIZES = {
  num_hidden_layers: 1,
  max_position_embeddings: 64,
  hidden_size: 32,
  intermediate_size: 32,
  num_attention_heads: 2,
};

/** Each tensor is stored as BF16. By default, each of its values is the number of its row. */
export function safetensors(
  shapes: Record<string, number[]>,
  valueAt = (row: number, _index: number) => row,
) {
  const values: number[] = [];
  const header = Object.entries(shapes).map(([name, shape]) => {
    const [rows = 1, width = 1] = shape;
    const start = values.length * 2;
    for (let index = 0; index < rows * width; index++)
      values.push(valueAt(Math.floor(index / width), values.length));
    return [name, { dtype: 'BF16', shape, data_offsets: [start, values.length * 2] }];
  });
  const head = json({ __metadata__: {}, ...Object.fromEntries(header) });
  const halves = new Uint16Array(
    new Uint32Array(Float32Array.from(values).buffer).map((bits) => bits >>> 16),
  );
  return Buffer.concat([
    new Uint8Array(BigUint64Array.of(BigInt(head.length)).buffer),
    head,
    new Uint8Array(halves.buffer),
  ]);
}

export const INDEX = 'model.safetensors.index.json';
export const SHARDS = ['model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'] as const;

/** A model of SmolLM3's kind, in two shards. `rows` sets its size, and `seed` its values. */
export function smolLm3({ rows = 4, seed = 1 } = {}): Record<string, Buffer> {
  const shapes: Record<string, number[]>[] = [
    { 'model.embed_tokens.weight': [rows, 256], 'model.layers.0.mlp.up_proj.weight': [rows, 256] },
    { 'model.layers.0.mlp.down_proj.weight': [rows, 512], 'model.norm.weight': [256] },
  ];
  const places = shapes.flatMap((shard, index) => Object.keys(shard).map((name) => [name, SHARDS[index]]));
  const noise = (_row: number, index: number) => Math.sin(seed * index);
  return {
    'config.json': json({
      ...SIZES,
      model_type: 'smollm3',
      hidden_size: 256,
      vocab_size: rows,
      rms_norm_eps: 1e-6,
      bos_token_id: 0,
      eos_token_id: 0,
    }),
    'tokenizer_config.json': json({}),
    'tokenizer.json': json({ model: { vocab: { a: 0, aa: 1 }, merges: [['a', 'a']] } }),
    'chat_template.jinja': Buffer.from('the template'),
    [INDEX]: json({ weight_map: Object.fromEntries(places) }),
    ...Object.fromEntries(shapes.map((shard, index) => [SHARDS[index], safetensors(shard, noise)])),
  };
}

export function under(folder: string, files: Record<string, Buffer>) {
  return Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, bytes]));
}

export const QWEN_FILE = `${QWEN.source.repo}/${QWEN.source.file}`;
export const QWEN_ON_HUB = { [QWEN_FILE]: Buffer.alloc(4096, 1) };
export const SMOLLM3_ON_HUB = under(SMOLLM3.source.repo, smolLm3());
