import { expect, it } from 'vitest';
import type { ModelRequest } from '../../../core/model.ts';
import type { LlamaModel, Sequence } from '../runtime/llama-types.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { createFormatDriver } from './format-driver.ts';
import { SMOLLM3 } from './formats/smollm3.ts';

const parameters = {
  type: 'object',
  properties: { n: { type: 'integer' }, note: { type: 'string' } },
  required: ['n'],
};
const tools = [{ name: 'count', description: 'Counts.', parameters, readOnly: true }];
const called = (args: string) => `<tool_call>\n{"name": "count", "arguments": ${args}}\n</tool_call>`;

/** A byte is a token, spelled as in a byte-level vocabulary. */
const isPrintable = (byte: number) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
let unprintable = 256;
const SPELLINGS = Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(isPrintable(byte) ? byte : unprintable++),
);

/** Drives a model that writes these texts, one each time that it is asked to go on. */
async function drive(texts: string[], request: Partial<ModelRequest> = {}, thoughtTokens = 0) {
  const model = {
    fileInfo: { metadata: { tokenizer: { ggml: { tokens: SPELLINGS } } } },
    tokenize: (text: string) => [...Buffer.from(text)],
    getTokenAttributes: () => ({ control: false }),
  } as unknown as LlamaModel;
  const runtime = {
    llama: { createGrammarForJsonSchema: async (schema: object) => schema },
    library: { LlamaGrammarEvaluationState: Object },
  } as unknown as Runtime;
  const asked: { prompt: string; hasGrammar: boolean; written: number }[] = [];
  const sequence = {
    nextTokenIndex: 0,
    adaptStateToTokens: async () => {},
    async *evaluate(tokens: number[], options: { grammarEvaluationState?: object }) {
      const one = {
        prompt: Buffer.from(tokens).toString(),
        hasGrammar: !!options.grammarEvaluationState,
        written: 0,
      };
      for (const byte of Buffer.from(texts[asked.push(one) - 1])) yield (one.written++, byte);
    },
  } as unknown as Sequence;

  const whole: ModelRequest = { system: '', messages: [{ role: 'user', text: 'Go' }], tools, ...request };
  const prompt = createFormatDriver(runtime, model, SMOLLM3).prepare(whole, {
    thoughtTokens,
    limits: { maxChoices: 12 },
  });
  let text = '';
  const { calls, isCut } = await prompt.answer(sequence, {
    maxTokens: 2000,
    sampling: { temperature: 0, repeatPenalty: false },
    stop: new AbortController().signal,
    onText: (chunk) => (text += chunk),
  });
  return {
    text,
    calls,
    isCut,
    asked,
    fixed: Buffer.from(prompt.tokens.slice(0, prompt.fixedTokens)).toString(),
  };
}

it('keeps every space and character of an answer', async () => {
  const answer = "Run cat ./a , if a != b . It 's é😀";
  expect(await drive([answer])).toMatchObject({ text: answer, calls: [], isCut: false });
});

it('takes sound calls as they were written, and does not wait for a guess at their results', async () => {
  const calls = `${called('{"n": 1}')}\n${called('{"n": 2}')}`;
  const result = await drive([`Counting.\n${calls}\nThe result is 7, and much more besides.`]);
  expect(result.text).toBe('Counting.');
  expect(result.calls.map((call) => call.arguments)).toEqual(['{"n": 1}', '{"n": 2}']);
  expect(result.asked).toMatchObject([{ hasGrammar: false, written: `Counting.\n${calls}\nT`.length }]);
});

it('has arguments that break their schema written again under the grammar', async () => {
  const { calls, asked } = await drive([called('{"n": "five"}'), '{"n": 5, "note": null}']);
  expect(calls).toEqual([{ name: 'count', arguments: '{"n":5}' }]);
  expect(asked[1].hasGrammar).toBe(true);
  expect(asked[1].prompt).toMatch(/<\/think>\n<tool_call>\n\{"name": "count", "arguments": $/);
});

it('opens the call for a model that must make one', async () => {
  const { calls, asked } = await drive([called('{"n": 1}').slice('<tool_call>'.length)], {
    steering: { mustCall: true },
  });
  expect(asked[0].prompt).toMatch(/<\/think>\n<tool_call>$/);
  expect(calls).toHaveLength(1);
});

it('has a call that lacks its tags written again inside them, and leaves other JSON alone', async () => {
  const bare = '{"name": "count", "arguments": {"n": 1}}';
  const again = await drive([`${bare}\nIt is 7.`, `\n${bare}\n</tool_call>`]);
  expect(again).toMatchObject({ text: '', calls: [{ name: 'count', arguments: '{"n": 1}' }] });
  expect(await drive([`Counting.\n\n${bare}`, bare])).toMatchObject({
    text: 'Counting.',
    calls: [{ name: 'count' }],
  });
  for (const other of ['{"name": "Ada", "arguments": []}', `Like this:\n\`\`\`json\n${bare}\n\`\`\``])
    expect(await drive([other])).toMatchObject({ text: other, calls: [] });
});

it.each([
  ['ends', 'Hm.\n</think>', '<think>\nHm.\n</think>\n'],
  ['outgrows its budget', 'Let me think about this at length', '<think>\nLet me think about t\n</think>\n'],
])('a thought that %s is never part of the answer', async (_, thought, seen) => {
  const { text, asked } = await drive([thought, 'Four.'], {}, 20);
  expect(text).toBe('Four.');
  expect(asked[1].prompt.endsWith(seen)).toBe(true);
});

it('cuts an answer that goes round in a loop, and not one that is only long', async () => {
  const looping = await drive(['I will try the query again. '.repeat(60)]);
  expect([looping.isCut, looping.text.length < 400]).toEqual([true, true]);
  expect((await drive([Array.from({ length: 400 }, (_, index) => index).join(' ')])).isCut).toBe(false);
});

it('counts the instruction and the worked examples as fixed, and not the question', async () => {
  const user = (text: string) => ({ role: 'user', text }) as const;
  const messages = [
    user('Example'),
    { role: 'assistant' as const, text: 'Shown', toolCalls: [] },
    user('Question'),
  ];
  expect((await drive([''], { messages, fixedMessages: 2 })).fixed).toMatch(/Shown<\|im_end\|>\n$/);
  expect((await drive([''], { messages })).fixed).toMatch(/<\/tool_call>[^<]*<\|im_end\|>\n$/);
});
