// A 135M model proves the plumbing of a GGUF file. Nothing here is a measure of quality.
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { schemaProblems } from '../../src/core/json-schema.ts';
import { tryParseJson, type JsonSchema } from '../../src/core/json.ts';
import type { Message } from '../../src/core/message.ts';
import type { Model, ModelRequest } from '../../src/core/model.ts';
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

it('calls a tool with well-formed arguments, and reads its result', async () => {
  const properties = { city: { type: 'string' }, unit: { enum: ['c', 'f'] } };
  const parameters = { type: 'object', properties, required: ['city'] };
  const tools = [
    { name: 'get_weather', description: 'Gets the weather in a city', parameters, readOnly: true },
  ];
  const question = (city: string) => user(`What is the weather in ${city}?`);
  const result = (callId: string, text: string): Message => ({
    role: 'tool',
    callId,
    name: 'get_weather',
    text,
  });
  // So small a model calls a tool only by example.
  const examples = ['Rome', 'Oslo', 'Lima'].flatMap((city): Message[] => [
    question(city),
    {
      role: 'assistant',
      text: '',
      toolCalls: [{ id: city, name: 'get_weather', arguments: JSON.stringify({ city }) }],
    },
    result(city, 'Sunny'),
    { role: 'assistant', text: 'It is sunny.', toolCalls: [] },
  ]);
  const messages = [...examples, question('Paris')];

  const { message, deltas } = await ask({ messages, tools });
  expect(deltas.join('')).toBe('');
  expect(message.toolCalls).toMatchObject([{ name: 'get_weather' }]);
  const { id, arguments: json } = message.toolCalls[0]!;
  expect(JSON.parse(json).city).toBe('Paris');
  expect(schemaProblems(parameters, JSON.parse(json))).toEqual([]);

  const answer = await ask({ messages: [...messages, message, result(id, 'Rainy')], tools });
  expect(answer.message.text).toMatch(/rainy/i);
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
