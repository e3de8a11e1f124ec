import { expect, it } from 'vitest';
import { measureNearness } from './nearness.ts';
import { blend } from './vectors.ts';

/** One axis for each of three words, and one for all else. It shows the arithmetic, not the quality. */
function embed(text: string) {
  const axes = ['red', 'green', 'blue'].map((word) => Number(text.includes(word)));
  return blend([[...axes, 0.1]]);
}
const embedder = {
  once: async (text: string) => embed(text),
  remembered: async (texts: string[]) => texts.map(embed),
};
const score = (text: string, lists: string[][]) =>
  measureNearness(embedder, text, lists, new AbortController().signal);

it('gives one score for each list, and does not let other topics hide a match', async () => {
  const [alone, among, other, empty] = await score('red', [['red'], ['green', 'red', 'blue'], ['green'], []]);
  expect([alone, empty]).toEqual([1, 0]);
  expect(among).toBeGreaterThan(0.9);
  expect(other).toBeLessThan(0.05);
});

it('also reads a list as one text, where its topics may mean something else', async () => {
  const [together, apart] = await measureNearness(
    {
      ...embedder,
      remembered: async (texts) => texts.map((text) => embed(text.replace('rose, ruby', 'red'))),
    },
    'red',
    [
      ['rose', 'ruby'],
      ['ruby', 'slippers'],
    ],
    new AbortController().signal,
  );
  expect(together! - apart!).toBeCloseTo(0.3, 1);
});

it('counts words that the model does not know, in any form', async () => {
  const [same, half, none] = await score('the red Frobbed widget', [
    ['frob_widgets'],
    ['frobGadget'],
    ['the other'],
  ]);
  expect(same! - none!).toBeCloseTo(0.1);
  expect(half! - none!).toBeCloseTo(0.05);
});
