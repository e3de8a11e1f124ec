import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { expect, it } from 'vitest';
import { fetchModel } from '../../src/models/local/fetch/model-file.ts';
import { sandbox } from '../support/sandbox.ts';
import { withHub } from './hub.ts';
import { SIZES, json, safetensors, under } from './weights.ts';

const { signal } = new AbortController();

const LLAMA = {
  'config.json': json({
    ...SIZES,
    model_type: 'llama',
    vocab_size: 4,
    rms_norm_eps: 1e-5,
    bos_token_id: 0,
    eos_token_id: 0,
  }),
  'tokenizer_config.json': json({ chat_template: 'the template' }),
  'tokenizer.json': json({
    model: { vocab: { '<end>': 0, a: 1, aa: 2 }, merges: [['a', 'a']] },
    added_tokens: [{ id: 0, content: '<end>', special: true }],
    pre_tokenizer: { pretokenizers: [{ type: 'Digits' }, { type: 'ByteLevel' }] },
  }),
  'model.safetensors': safetensors({
    'model.norm.weight': [3],
    'model.layers.0.self_attn.q_proj.weight': [8, 32],
  }),
};

const MARKS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]'];
const BERT = {
  'config.json': json({
    ...SIZES,
    model_type: 'bert',
    vocab_size: 6,
    layer_norm_eps: 1e-12,
    type_vocab_size: 2,
  }),
  'tokenizer_config.json': json({}),
  'tokenizer.json': json({
    model: { vocab: { walk: 4, '##ing': 5 } },
    added_tokens: MARKS.map((content, id) => ({ id, content, special: true })),
  }),
  'model.safetensors': safetensors({ 'pooler.dense.bias': [2], 'encoder.layer.0.output.dense.bias': [3] }),
};

const onHub = (files: Record<string, Buffer>) => withHub(under('acme/tiny', files));

async function readBack(path: string) {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const data = (index: number) =>
    readFileSync(path).subarray(Number(tensorDataOffset + tensorInfos[index]!.offset));
  return { metadata, tensorInfos, data };
}

it('converts a Llama model from the hub, and keeps only the result', async () => {
  const path = await fetchModel((await onHub(LLAMA)).workspace(), { kind: 'hub', repo: 'acme/tiny' }, signal);
  expect(readdirSync(dirname(path))).toEqual([basename(path)]);
  const { metadata, tensorInfos, data } = await readBack(path);
  expect(metadata).toMatchObject({
    'llama.rope.dimension_count': 16,
    'tokenizer.ggml.tokens': ['<end>', 'a', 'aa', '[PAD3]'],
    'tokenizer.ggml.token_type': [3, 1, 1, 5],
    'tokenizer.ggml.merges': ['a a'],
    'tokenizer.chat_template': 'the template',
  });
  expect(tensorInfos).toMatchObject([
    { name: 'output_norm.weight', dtype: GGMLQuantizationType.F32, offset: 0n },
    { name: 'blk.0.attn_q.weight', dtype: GGMLQuantizationType.Q8_0, shape: [32n, 8n], offset: 32n },
  ]);
  // A row's scale grows with its number, so the scales show the order of the rows.
  const scales = Array.from({ length: 8 }, (_, row) => data(1).readUInt16LE(34 * row));
  expect(scales.map((scale) => scales.filter((other) => other < scale).length)).toEqual([
    0, 2, 1, 3, 4, 6, 5, 7,
  ]);
});

it('converts a BERT model in a folder, and again only when it changes', async () => {
  const box = sandbox(BERT);
  const convert = () => fetchModel(box.workspace(), { kind: 'safetensors', path: box.dir }, signal);
  const path = await convert();
  const { metadata, tensorInfos, data } = await readBack(path);
  expect(metadata).toMatchObject({
    'bert.attention.causal': false,
    'tokenizer.ggml.tokens': [...MARKS, '▁walk', 'ing'],
  });
  expect(tensorInfos.map(({ name }) => name)).toEqual(['blk.0.ffn_down.bias']);
  expect(data(0).readFloatLE(8)).toBe(2);
  expect(await convert()).toBe(path);
  box.write({ 'tokenizer_config.json': '{ }' });
  expect(await convert()).not.toBe(path);
});

it('refuses another architecture before it fetches the weights', async () => {
  const hub = await onHub({ ...LLAMA, 'config.json': json({ model_type: 'mamba' }) });
  await expect(fetchModel(hub.workspace(), { kind: 'hub', repo: 'acme/tiny' }, signal)).rejects.toThrow(
    /"mamba"/,
  );
  expect(hub.downloads).toHaveLength(1);
});

it.each([
  ['cut short', { 'model.safetensors': LLAMA['model.safetensors'].subarray(0, -10) }],
  ['not in the safetensors format', { 'model.safetensors': 'version https://git-lfs.github.com/spec/v1' }],
  ['experts.weight is unknown', { 'model.safetensors': safetensors({ 'experts.weight': [1] }) }],
  ["not of SmolLM2's kind", { 'tokenizer.json': json({ model: { vocab: {} } }) }],
])('refuses weights with the reason: %s', async (reason, change) => {
  const box = sandbox({ ...LLAMA, ...change });
  await expect(fetchModel(box.workspace(), { kind: 'safetensors', path: box.dir }, signal)).rejects.toThrow(
    reason,
  );
  expect(readdirSync(`${box.home}/models`)).toEqual([]);
});
