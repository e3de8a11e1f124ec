import { afterAll, beforeAll, expect, it } from 'vitest';
import { cosine, type Embed } from '../../src/core/model.ts';
import { EMBEDDER } from '../../src/models/local/known-models.ts';
import { createLocalModels } from '../../src/models/local/local-models.ts';
import { realModel, workspace } from './models.ts';

const models = createLocalModels(workspace);
let embed: Embed;

beforeAll(async () => {
  await realModel(EMBEDDER);
  embed = (await models.embedder('cached'))!;
});
afterAll(() => models.close());

/** The tokenizer ignores spaces at the end, and the cache does not, so the model itself has to answer. */
const fresh = (text: string) => text + Date.now().toString(2).replaceAll('0', ' ').replaceAll('1', '\n');

it('agrees with PyTorch', async () => {
  const [vector] = await embed([fresh('This is an example sentence')]);
  [0.0677, 0.0635, 0.0487, 0.0793].forEach((value, index) => expect(vector![index]).toBeCloseTo(value, 3));
});

it('gives a vector of length 1 for empty, foreign and very long text', async () => {
  const texts = ['', '請求書 🧾', 'The invoice is wrong. '.repeat(50_000), 'invoice', 'volcano'];
  const vectors = await embed(texts.map(fresh));
  for (const vector of vectors) expect(cosine(vector, vector)).toBeCloseTo(1, 4);
  const [, , long, near, far] = vectors;
  expect(cosine(long!, near!)).toBeGreaterThan(cosine(long!, far!) + 0.2);
});

it('finds the topic of a message that shares no word with it', async () => {
  const topics = [['Gardening'], ['Billing', 'refunds'], ['Technical Support', 'crashes']];
  const scores = (await models.nearness(
    'I was charged twice this month',
    topics,
    new AbortController().signal,
  ))!;
  expect(scores.indexOf(Math.max(...scores))).toBe(1);
});
