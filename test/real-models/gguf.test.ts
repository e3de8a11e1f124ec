// A 135M model proves the plumbing of a GGUF file. Nothing here is a measure of quality.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { schemaProblems } from '../../src/parsers/json-schema.ts';
import { tryParseJson, type JsonSchema } from '../../src/core/json.ts';
import type { Message } from '../../src/core/message.ts';
import type { Model, ModelRequest } from '../../src/core/model.ts';
import { createContexts } from '../../src/models/local/chat/contexts.ts';
import { generate } from '../../src/models/local/chat/generate.ts';
import { createLibraryDriver } from '../../src/models/local/chat/library/library-driver.ts';
import { LIGHT_WRITER } from '../../src/models/local/known-models.ts';
import { createLocalModels } from '../../src/models/local/local-models.ts';
import { startRuntime } from '../../src/models/local/runtime/runtime.ts';
import { project, realModel, workspace } from './models.ts';

const models = createLocalModels(workspace);
const { signal } = new AbortController();
const user = (text: string): Message => ({ role: 'user', text });
let file: string;
let model: Model;

beforeAll(async () => {
  file = await realModel(LIGHT_WRITER);
  model = await models.open(file, {}, signal);
});
afterAll(() => models.close());

async function ask(request: Partial<ModelRequest>, on = model, until = signal) {
  const deltas: string[] = [];
  const whole = { system: '', messages: [], tools: [], ...request };
  const reply = await on.generate(whole, (delta) => delta.type === 'text' && deltas.push(delta.text), until);
  return { ...reply, deltas };
}

const capitalOf = (country: string) => ({
  system: 'Answer in one sentence.',
  messages: [user(`What is the capital of ${country}?`)],
});

it('streams an answer and counts its tokens', async () => {
  const { message, deltas, finish, usage } = await ask(capitalOf('France'));
  expect(model.traits).toMatchObject({ decides: true, contextTokens: 8192 });
  expect(message.text).toContain('Paris');
  expect(deltas.length).toBeGreaterThan(3);
  expect(deltas.join('')).toBe(message.text);
  expect(finish).toBe('stop');
  expect(usage.input_tokens).toBeGreaterThan(7);
  expect(usage.output_tokens).toBeGreaterThanOrEqual(deltas.length);
});

it('keeps callers apart', async () => {
  const replies = await Promise.all(['Italy', 'Japan'].map((country) => ask(capitalOf(country))));
  expect(replies.map(({ message }) => /Rome|Tokyo/.exec(message.text)?.[0])).toEqual(['Rome', 'Tokyo']);
});

it('loads a model once for all callers, and evaluates only what a step adds', async () => {
  const { Llama, LlamaContext } = Object((await startRuntime(workspace)).library);
  const loads = vi.spyOn(Llama.prototype, 'loadModel');
  const sequences = vi.spyOn(LlamaContext.prototype, 'getSequence');
  const fresh = createLocalModels(workspace);
  onTestFinished(() => fresh.close());
  const evaluated = () =>
    sequences.mock.results.reduce((sum, { value }) => sum + value.tokenMeter.usedInputTokens, 0);

  const [one, other] = await Promise.all(
    [1, 2].map(() => fresh.open(file, { max_output_tokens: 8 }, signal)),
  );
  const messages = [user(`${'The river ran past the old mill. '.repeat(40)}What ran past the mill?`)];
  const first = await ask({ messages }, one);
  expect(evaluated()).toBeGreaterThan(300);
  await ask({ system: 'You are a poet. '.repeat(40), messages: [user('Write a line.')] }, other);

  const before = evaluated();
  const second = await ask({ messages: [...messages, first.message, user('And then?')] }, one);
  expect(evaluated() - before).toBeLessThanOrEqual(second.usage.input_tokens - first.usage.input_tokens);
  expect(loads).toHaveBeenCalledOnce();
});

it('says when an answer stops at the length limit', async () => {
  const limited = await models.open(file, { max_output_tokens: 5 }, signal);
  const { finish, usage } = await ask({ messages: [user('Write a long story.')] }, limited);
  expect([finish, usage.output_tokens]).toEqual(['length', 5]);
});

it("ends local/light's reply by itself, after a few sentences", async () => {
  const light = await models.open('light', {}, signal);
  const { message, finish, deltas } = await ask({ messages: [user('Write a very long story.')] }, light);
  expect(finish).toBe('stop');
  expect(message.text.length).toBeLessThan(700);
  expect(deltas.join('')).toBe(message.text);
});

// No grammar bounds a key's length, so whether this model ever closes one hangs on rounding.
it('gives an object with free keys whole, or says that it was cut', async () => {
  const brief = await models.open(file, { max_output_tokens: 100 }, signal);
  const { message, finish } = await ask(
    { messages: [user('Describe Ada Lovelace.')], schema: { type: 'object' } },
    brief,
  );
  expect(message.text).toMatch(/^\{\s*"/);
  expect(finish).toBe(tryParseJson(message.text) === undefined ? 'length' : 'stop');
});

it.each<JsonSchema>([
  { type: 'array', items: { enum: ['red', 'blue'] }, minItems: 2 },
  {
    type: 'object',
    properties: {
      name: { type: 'string' },
      age: { anyOf: [{ type: 'integer', minimum: 130, maximum: 140 }, { type: 'boolean' }] },
      sure: { $ref: '#/$defs/share' },
      nickname: { type: 'string', maxLength: 5 },
    },
    required: ['name', 'age', 'sure'],
    additionalProperties: false,
    $defs: { share: { type: 'number', minimum: 0, maximum: 1 } },
  },
])('holds an answer to its schema (%#)', async (schema) => {
  const { message, finish } = await ask({ messages: [user('Describe Ada Lovelace.')], schema });
  expect(finish).toBe('stop');
  expect(schemaProblems(schema, JSON.parse(message.text))).toEqual([]);
});

it('refuses work with tools to a model that cannot call one, and says why', async () => {
  const box = project({ 'a.yaml': 'name: a\ninstruction: Read files.\ntools: [read_file]' });
  const { code, json } = await box.muster([
    'run',
    'a.yaml',
    'What is in a.yaml?',
    '--model',
    `local/${file}`,
    '--json',
  ]);
  expect([code, json.error.code]).toEqual([1, 'model_incapable']);
  expect(json.error.message).toMatch(
    /cannot be given tools: asked for one simple call in its format \(SmolLM2\)/,
  );
});

it('keeps a long instruction evaluated between commands, with the same answer', async () => {
  const instruction = `${randomUUID()}. ${'The river ran past the old mill. '.repeat(220)}Answer in one sentence.`;
  const { LlamaContextSequence } = Object((await startRuntime(workspace)).library);
  const read = vi.spyOn(LlamaContextSequence.prototype, 'evaluateWithoutGeneratingNewTokens');
  onTestFinished(() => read.mockRestore());
  const command = async () => {
    read.mockClear();
    const own = createLocalModels(workspace);
    const { message } = await ask(
      { ...capitalOf('France'), system: instruction },
      await own.open(file, {}, signal),
    );
    await own.close();
    return { text: message.text, tokens: read.mock.calls.flatMap(([tokens]) => tokens).length };
  };
  const [first, second] = [await command(), await command()];
  expect(first.tokens).toBeGreaterThan(1500);
  expect(second.tokens).toBeLessThan(30);
  expect(second.text).toBe(first.text);
});

it("drives a model of another family through the runtime's wrappers, and gives it no tools in a made-up syntax", async () => {
  const runtime = await startRuntime(workspace);
  const loaded = await runtime.load(file);
  const driver = createLibraryDriver(runtime, loaded);
  const saved = { restore: async () => false, save: async () => false };
  const contexts = await createContexts(loaded, { runtime, saved, reporter: workspace.reporter });
  const request = { ...capitalOf('France'), tools: [] };
  const turn = { name: 'other', settings: {}, brief: false, request, onDelta() {}, signal };
  expect((await generate({ model: loaded, driver, contexts }, turn)).message.text).toContain('Paris');
  expect(driver.rendersTools).toBe(false);
});

it('gives a context every thread, though the machine was busy when it was made', async () => {
  const runtime = await startRuntime(workspace);
  const all = runtime.llama.maxThreads;
  const loaded = await runtime.load(file);
  runtime.llama.maxThreads = 1;
  const context = await runtime.makeContext((threads) => loaded.createContext({ contextSize: 256, threads }));
  expect(Object(context).idealThreads).toBe(all);
});

it('refuses a prompt that is too long', async () => {
  await expect(ask({ messages: [user('word '.repeat(9000))] })).rejects.toMatchObject({
    code: 'context_exceeded',
  });
});

it('stops when cancelled in a long prompt, and serves the next caller', async () => {
  const cancelled = ask({ messages: [user('word '.repeat(8000))] }, model, AbortSignal.timeout(500));
  await expect(cancelled).rejects.toMatchObject({ name: 'TimeoutError' });
  // Reading that prompt to its end would take minutes.
  const next = await ask(capitalOf('France'), model, AbortSignal.timeout(30_000));
  expect(next.message.text).toContain('Paris');
});

it('exits with 130 on Ctrl-C in the middle of an answer', async () => {
  const box = project({ 'a.yaml': 'name: a\ninstruction: You write long stories.' });
  const run = box.muster([
    'run',
    'a.yaml',
    'Write a very long story.',
    '--stream',
    '--model',
    `local/${file}`,
  ]);
  run.child.stdout.once('data', () => run.child.kill('SIGINT'));
  expect((await run).code).toBe(130);
});

it('names a file that is not a model', async () => {
  const box = project({ 'broken.gguf': 'This is not a model.' });
  await expect(models.open(box.path('broken.gguf'), {}, signal)).rejects.toThrow(
    /Could not load .*broken\.gguf/,
  );
});
