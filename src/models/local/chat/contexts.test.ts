import { expect, it } from 'vitest';
import { SILENT_REPORTER } from '../../../core/workspace.ts';
import type { LlamaModel } from '../runtime/llama-types.ts';
import { createContexts } from './contexts.ts';

const run = (token: number, length: number) => Array.from({ length }, () => token);

/** Contexts that only count the tokens that they are given. */
async function countingContexts(room = Infinity, free = Infinity) {
  const counts = { contexts: 0, evaluated: 0 };
  const getSequence = () => {
    const tokens: number[] = [];
    const shared = (other: number[]) => [...tokens, NaN].findIndex((token, index) => token !== other[index]);
    return {
      get nextTokenIndex() {
        return tokens.length;
      },
      compareContextTokens: (other: number[]) => ({ firstDifferentIndex: shared(other) }),
      adaptStateToTokens: async (other: number[]) => void (tokens.length = shared(other)),
      evaluateWithoutGeneratingNewTokens: async (more: number[]) => {
        counts.evaluated += more.length;
        tokens.push(...more);
      },
    };
  };
  const createContext = async () => {
    if (counts.contexts >= room) throw new Error('out of memory');
    counts.contexts++;
    return { contextSize: 4096, getSequence };
  };
  const saved = { restore: async () => false, save: async () => false };
  const model = { createContext } as unknown as LlamaModel;
  const contexts = await createContexts(model, {
    runtime: { makeContext: (make) => make(1) },
    saved,
    reporter: SILENT_REPORTER,
    freeMemory: () => free,
  });
  const cost = async (prompt: number[], signal = new AbortController().signal) => {
    const before = counts.evaluated;
    const sequence = await contexts.prepare({ tokens: prompt, fixedTokens: 0 }, signal);
    // As the chat library does before it answers.
    await sequence.evaluateWithoutGeneratingNewTokens(prompt.slice(sequence.nextTokenIndex));
    return counts.evaluated - before;
  };
  return { counts, cost };
}

it('evaluates only what is new when an agent returns from its sub-agents', async () => {
  const { cost } = await countingContexts();
  await cost(run(1, 1000));
  for (const [index, subAgent] of [2, 3, 4, 5].entries()) {
    await cost(run(subAgent, 500));
    expect(await cost(run(1, 1040 + 40 * index))).toBe(40);
  }
});

it('makes no context for the sake of a short prompt, and never more than three', async () => {
  const { cost, counts } = await countingContexts();
  for (const token of [1, 2, 3]) await cost(run(token, 60));
  expect(counts.contexts).toBe(1);
  for (const token of [4, 5, 6, 7, 8]) await cost(run(token, 600));
  expect(counts.contexts).toBe(3);
});

it.each([
  [1, Infinity],
  [Infinity, 1024 ** 3],
])('makes do with one context when memory is short (%#)', async (room, free) => {
  const { cost, counts } = await countingContexts(room, free);
  expect(await cost(run(1, 600))).toBe(await cost(run(2, 600)));
  expect(counts.contexts).toBe(1);
});

it('evaluates nothing once cancelled', async () => {
  const { cost, counts } = await countingContexts();
  await expect(cost(run(1, 600), AbortSignal.abort())).rejects.toThrow(/abort/);
  expect(counts.evaluated).toBe(0);
});
