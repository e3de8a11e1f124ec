// One suite for every wire format. aimock speaks the formats; a server in front of it records and breaks them.
import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { ModelSettings } from '../../src/core/agent-config.ts';
import { MusterError } from '../../src/core/errors.ts';
import type { Message } from '../../src/core/message.ts';
import {
  ask,
  failureOf,
  json,
  KEY,
  open,
  responsesModel,
  serve,
  WEATHER,
  type Handler,
  type Seen,
} from './support.ts';

const ANSWER = 'Grüße from the mock, in enough words to need several chunks. 🌍';
const mock = new LLMock({ port: 0, chunkSize: 12, logLevel: 'silent' });

beforeAll(async () => {
  const call = (name: string, city: string) => ({ name, arguments: JSON.stringify({ city }) });
  const usage = { prompt_tokens: 21, completion_tokens: 8, input_tokens: 21, output_tokens: 8 };
  mock.on({ hasToolResult: true }, { content: 'Rain in both.' });
  mock.onMessage('Weather?', { toolCalls: [call('get_weather', 'Oslo'), call('get_weather', 'Lima')] });
  mock.onMessage('Odd name', { toolCalls: [call('_3d_maps_find', 'Oslo')] });
  mock.onMessage('Odd parameter', { toolCalls: [{ name: 'get_weather', arguments: '{"_city":"Oslo"}' }] });
  mock.onMessage('As JSON', { content: '{"ok":true}' });
  mock.onMessage('Hello', {
    content: ANSWER,
    usage: { ...usage, promptTokenCount: 21, candidatesTokenCount: 8 },
  });
  await mock.start();
});
afterAll(() => mock.stop());

async function fromMock({ url, raw }: Pick<Seen, 'url' | 'raw'>) {
  const headers = { 'content-type': 'application/json' };
  const answer = await fetch(mock.url + url, { method: 'POST', headers, body: raw });
  return { headers: { 'content-type': answer.headers.get('content-type') ?? '' }, text: await answer.text() };
}

const whole: Handler = async (response, seen) => {
  const { headers, text } = await fromMock(seen);
  response.writeHead(200, headers).end(text);
};

/** Sends the first half of the answer, and leaves the rest to `end`. */
function half(end: Handler): Handler {
  return async (response, seen) => {
    const { headers, text } = await fromMock(seen);
    const start = text.slice(0, text.indexOf('\n', text.length / 2) + 1);
    response.writeHead(200, headers).write(start, () => end(response, seen));
  };
}

const notStreamed: Handler = async (response, { url, body }) => {
  const plain = url.replace(':streamGenerateContent?alt=sse', ':generateContent');
  const { headers, text } = await fromMock({ url: plain, raw: JSON.stringify({ ...body, stream: false }) });
  response.writeHead(200, headers).end(JSON.stringify(JSON.parse(text), null, 2));
};

function named(provider: string, name: string, keyVariable: string, endpointVariable: string, path = '') {
  return (url: string, settings: ModelSettings) =>
    open({ provider, name, ...settings }, { [keyVariable]: KEY, [endpointVariable]: url + path });
}

const BEARER = { authorization: `Bearer ${KEY}` };
const FORMATS = [
  {
    format: 'OpenAI with OPENAI_BASE_URL',
    open: named('openai', 'small', 'OPENAI_API_KEY', 'OPENAI_BASE_URL', '/v1'),
    path: '/v1/chat/completions',
    auth: BEARER,
    tuning: { temperature: 0.5, max_tokens: 77 },
    schemaAt: 'response_format.json_schema.schema',
  },
  {
    format: 'OpenAI Responses',
    open: async (url: string, settings: ModelSettings) =>
      responsesModel(`${url}/v1`, { name: 'gpt-4.1', ...settings }),
    path: '/v1/responses',
    auth: BEARER,
    tuning: { temperature: 0.5, max_output_tokens: 77, store: false },
    schemaAt: 'text.format.schema',
  },
  {
    format: 'Anthropic',
    open: named('anthropic', 'claude-sonnet-4-5', 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL'),
    path: '/v1/messages',
    auth: { 'x-api-key': KEY },
    tuning: { temperature: 0.5, max_tokens: 77 },
    schemaAt: 'output_config.format.schema',
  },
  {
    format: 'Google',
    open: named('google', 'gemini-2.5-flash', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL'),
    path: '/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse',
    auth: { 'x-goog-api-key': KEY },
    tuning: { generationConfig: { temperature: 0.5, maxOutputTokens: 77 } },
    schemaAt: 'generationConfig.responseJsonSchema',
  },
  {
    format: 'OpenRouter',
    open: named('openrouter', 'maker/small', 'OPENROUTER_API_KEY', 'OPENROUTER_BASE_URL', '/api/v1'),
    path: '/api/v1/chat/completions',
    auth: BEARER,
    tuning: { model: 'maker/small', temperature: 0.5, max_tokens: 77, transforms: [] },
    schemaAt: 'response_format.json_schema.schema',
  },
  {
    format: 'Ollama',
    open: named('ollama', 'small:1b', 'OLLAMA_API_KEY', 'OLLAMA_HOST'),
    path: '/api/chat',
    auth: BEARER,
    tuning: { options: { temperature: 0.5, num_predict: 77 }, truncate: false },
    schemaAt: 'format',
    // aimock reports no tokens in this format; silent-loss.test.ts covers them.
    usage: { input_tokens: 0, output_tokens: 0 },
  },
  {
    format: 'openai-compatible',
    open: (url: string, settings: ModelSettings) =>
      open(
        { name: 'openai-compatible/small', base_url: `${url}/v1/`, api_key: '${MINE}', ...settings },
        { MINE: KEY },
      ),
    path: '/v1/chat/completions',
    auth: BEARER,
    tuning: { temperature: 0.5, max_tokens: 77 },
    schemaAt: 'response_format.json_schema.schema',
  },
];

describe.each(FORMATS)('$format', (format) => {
  async function start(handlers: Handler[] = [whole], settings = {}) {
    const { url, requests } = await serve(...handlers);
    return { model: await format.open(url, settings), requests, url };
  }

  test('streams an answer, with the key, the instruction and the settings in their places', async () => {
    const { model, requests } = await start([whole], { temperature: 0.5, max_output_tokens: 77 });
    const reply = await ask(model);
    expect(reply).toMatchObject({ message: { text: ANSWER, toolCalls: [] }, finish: 'stop', shown: ANSWER });
    expect(reply.deltas.length).toBeGreaterThan(2);
    expect(reply.usage).toEqual(format.usage ?? { input_tokens: 21, output_tokens: 8 });
    expect(requests).toMatchObject([{ url: format.path, headers: format.auth, body: format.tuning }]);
    expect(requests[0]?.raw).toContain('Be brief.');
  });

  test('makes two calls at once and takes their results', async () => {
    const { model, requests } = await start();
    const messages: Message[] = [{ role: 'user', text: 'Weather?' }];
    const { message } = await ask(model, { messages, tools: [WEATHER] });
    expect(message.toolCalls.map((call) => [call.name, JSON.parse(call.arguments)])).toEqual([
      ['get_weather', { city: 'Oslo' }],
      ['get_weather', { city: 'Lima' }],
    ]);
    expect(new Set(message.toolCalls.map(({ id }) => id)).size).toBe(2);
    expect(requests[0]?.raw).toContain(JSON.stringify(WEATHER.parameters));

    messages.push(message);
    for (const [index, { id, name }] of message.toolCalls.entries()) {
      messages.push({ role: 'tool', callId: id, name, text: `Result ${index}` });
    }
    expect((await ask(model, { messages, tools: [WEATHER] })).message.text).toBe('Rain in both.');
    expect(requests[1]?.raw).toMatch(/Oslo.*Lima.*Result 0.*Result 1/);
  });

  test('adapts a name and a schema that would be refused, and gives the real name back', async () => {
    const { model, requests } = await start();
    const tool = { ...WEATHER, name: '3d.maps/find', parameters: { oneOf: [WEATHER.parameters] } };
    const { message } = await ask(model, { messages: [{ role: 'user', text: 'Odd name' }], tools: [tool] });
    expect(message.toolCalls[0]?.name).toBe('3d.maps/find');
    expect(requests[0]?.raw).toContain('"_3d_maps_find"');
    expect(requests[0]?.raw).not.toMatch(/3d\.maps|oneOf/);
  });

  test('adapts the name of a parameter in both directions, and sends no blank result', async () => {
    const { model, requests } = await start();
    const tools = [{ ...WEATHER, parameters: { properties: { $city: {} }, required: ['$city'] } }];
    const messages: Message[] = [{ role: 'user', text: 'Odd parameter' }];
    const { message } = await ask(model, { messages, tools });
    const { id, name, arguments: args } = message.toolCalls[0]!;
    expect(args).toBe('{"$city":"Oslo"}');

    messages.push(message, { role: 'tool', callId: id, name, text: '' });
    await ask(model, { messages, tools });
    expect(requests[1]?.raw).toContain('"required":["_city"]');
    expect(requests[1]?.raw).not.toContain('$city');
    expect(requests[1]?.raw).toContain('(empty)');
  });

  test('constrains an answer by a schema', async () => {
    const { model, requests } = await start();
    const schema = { type: 'object', properties: { ok: { type: 'boolean' } }, additionalProperties: false };
    const { message } = await ask(model, { messages: [{ role: 'user', text: 'As JSON' }], schema });
    expect(message.text).toBe('{"ok":true}');
    expect(requests[0]?.body).toHaveProperty(format.schemaAt, schema);
  });

  test('reads plain JSON in answer to a streaming request', async () => {
    const { model, requests } = await start([notStreamed]);
    expect(await ask(model)).toMatchObject({ message: { text: ANSWER }, shown: ANSWER });
    const { message } = await ask(model, {
      messages: [{ role: 'user', text: 'Weather?' }],
      tools: [WEATHER],
    });
    expect(message.toolCalls).toHaveLength(2);
    expect(requests).toHaveLength(2);
  });

  test('tries again after a cut stream, and after one that ends with no finish reason', async () => {
    const { model } = await start([
      half((response) => response.destroy()),
      half((response) => response.end()),
      whole,
    ]);
    const reply = await ask(model);
    expect(reply.retries).toHaveLength(2);
    expect(reply).toMatchObject({ message: { text: ANSWER }, shown: ANSWER });
  });

  test('tries again after a rate limit and an overload', async () => {
    const now = { 'retry-after': '0' };
    const { model } = await start([
      json({ error: 'Slow down' }, 429, now),
      json({ error: 'Busy' }, 529, now),
      whole,
    ]);
    expect((await ask(model)).retries).toEqual([
      expect.stringContaining('Slow down'),
      expect.stringContaining('Busy'),
    ]);
  });

  test("fails at once on a 400, with the provider's words and without the key", async () => {
    const { model, requests } = await start([json({ error: { message: `No top_k for ${KEY}.` } }, 400)]);
    const error = await failureOf(ask(model));
    expect(error).toMatchObject({ code: 'model_failed', retryable: false });
    expect(error.message).toContain('answered 400: No top_k for [redacted].');
    expect(requests).toHaveLength(1);
  });

  test('stops in the middle of an answer when it is cancelled, and hangs up', async () => {
    const stop = new AbortController();
    const reason = new MusterError('cancelled', 'Cancelled.');
    const { model, requests } = await start([half(() => {})]);
    const request = { system: '', messages: [{ role: 'user' as const, text: 'Hello' }], tools: [] };
    expect(await failureOf(model.generate(request, () => stop.abort(reason), stop.signal))).toBe(reason);
    await requests[0]?.closed;
    expect(requests).toHaveLength(1);
  });
});
