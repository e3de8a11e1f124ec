// Servers that call themselves OpenAI-compatible differ in small ways.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  ask,
  chatModel,
  events,
  failureOf,
  json,
  open,
  said,
  serve,
  toEvents,
  type Handler,
} from './support.ts';

const STREAM = toEvents([{ choices: [{ delta: { content: 'Grüße ' } }] }, said('🌍')]);

const byteByByte: Handler = async (response) => {
  for (const byte of Buffer.from(STREAM)) {
    response.write(Buffer.of(byte));
    await nextTurn();
  }
  response.end();
};

test.each<[string, Handler]>([
  ['one byte at a time', byteByByte],
  ['with CRLF and comments', (response) => response.end(`\n: waiting\n\n${STREAM}`.replaceAll('\n', '\r\n'))],
  ['after a byte order mark', (response) => response.end(`\uFEFF${STREAM}`)],
  ['with no blank line at its end', (response) => response.end(STREAM.trimEnd())],
  [
    'under the wrong content type',
    (response) => response.setHeader('content-type', 'application/json').end(STREAM),
  ],
  ['left open after [DONE]', (response) => response.write(`${STREAM}data: [DONE]\n\n`)],
  ['dropped after its finish reason', (response) => response.write(STREAM, () => response.destroy())],
  [
    'dropped within its usage',
    (response) => response.write(`${STREAM}data: {"usa`, () => response.destroy()),
  ],
])('a stream %s is read whole', async (_, handler) => {
  const { model } = await chatModel(handler);
  expect(await ask(model)).toMatchObject({ message: { text: 'Grüße 🌍' }, retries: [] });
});

const call = (name: string | undefined, args: unknown, rest = {}) => ({
  function: { name, arguments: args },
  ...rest,
});

test.each([
  [
    'interleaved',
    [
      [call('a', '{"x"', { index: 0, id: '1' })],
      [call('b', '', { index: 1, id: '2' })],
      [call(undefined, ':1}', { index: 0 })],
    ],
  ],
  [
    'all with index 0',
    [[call('a', '{"x":1}', { index: 0, id: '1' })], [call('b', '{}', { index: 0, id: '2' })]],
  ],
  ['with no index or id', [[call('a', '{"x":1}'), call('b', null)]]],
  ['with no index or id, a chunk each', [[call('a', '{"x":1}')], [call('b', '{}')]]],
  ['with objects for arguments and one id', [[call('a', { x: 1 }, { id: '1' }), call('b', {}, { id: '1' })]]],
])('tool calls %s come out apart', async (_, pieces) => {
  const chunks = pieces.map((tool_calls) => ({ choices: [{ delta: { tool_calls } }] }));
  const { model } = await chatModel(events([...chunks, said('')]));
  const { toolCalls } = (await ask(model)).message;
  expect(toolCalls).toMatchObject([
    { name: 'a', arguments: '{"x":1}' },
    { name: 'b', arguments: '{}' },
  ]);
  expect(new Set(toolCalls.map(({ id }) => id).filter(Boolean)).size).toBe(2);
});

test('a malformed call reaches the engine as it is, and goes back in a form that servers take', async () => {
  const tool_calls = [call('made up!', '{"x":', { id: '1' })];
  const { model, requests } = await chatModel(events([{ choices: [{ delta: { tool_calls } }] }, said('')]));
  const { message } = await ask(model);
  expect(message.toolCalls).toEqual([{ id: '1', name: 'made up!', arguments: '{"x":' }]);
  await ask(model, {
    messages: [message, { role: 'tool', callId: '1', name: 'made up!', text: 'No such tool.' }],
  });
  expect(requests[1]?.body.messages[1].tool_calls[0].function).toEqual({ name: 'made_up_', arguments: '{}' });
});

test("a base_url keeps its query, needs no key, and OpenAI's reasoning models get their own limit", async () => {
  const { url, requests } = await serve(events([said('Fine.')]));
  await ask(
    await open({ name: 'openai/gpt-5-mini', base_url: `${url}/v1?api-version=1`, max_output_tokens: 9 }),
  );
  expect(requests).toMatchObject([
    { url: '/v1/chat/completions?api-version=1', body: { max_completion_tokens: 9 } },
  ]);
  expect(requests[0]?.headers).not.toHaveProperty('authorization');
});

test('the steps of a run share one connection', async () => {
  const { model, server } = await chatModel((response) => response.end(`${STREAM}data: [DONE]\n\n`));
  let connections = 0;
  server.on('connection', () => connections++);
  for (let step = 0; step < 3; step++) await ask(model);
  expect(connections).toBe(1);
});

test('a kept connection that the server has closed costs no retry', async () => {
  const fine = events([said('Fine.')]);
  const { model } = await chatModel(fine, (response) => response.destroy(), fine);
  await ask(model);
  expect(await ask(model)).toMatchObject({ shown: 'Fine.', retries: [] });
});

const REFUSALS = {
  max_tokens: json(
    { error: { message: "'max_tokens' is not supported. Use 'max_completion_tokens'." } },
    400,
  ),
  temperature: json({ error: { message: "Unsupported value: 'temperature' does not support 0." } }, 400),
  stream_options: json(
    { message: { detail: [{ loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }] } },
    422,
  ),
};

async function tunedModel(handler: Handler) {
  const { url, requests } = await serve(handler);
  const settings = { name: 'openai/a-deployment', base_url: url, temperature: 0, max_output_tokens: 9 };
  return { model: await open(settings), requests };
}

test('settings that a server refuses are changed, for calls side by side and for later ones', async () => {
  const { model, requests } = await tunedModel((response, seen) => {
    const [, refusal] = Object.entries(REFUSALS).find(([field]) => field in seen.body) ?? [];
    return (refusal ?? events([said('Fine.')]))(response, seen);
  });
  expect(await Promise.all([ask(model), ask(model)])).toMatchObject([{ shown: 'Fine.' }, { shown: 'Fine.' }]);
  requests.length = 0;
  await ask(model);
  expect(requests).toMatchObject([{ body: { max_completion_tokens: 9 } }]);
});

test.each([
  ['goes on without it', REFUSALS.temperature, 2],
  ['is about its value', json({ error: 'The temperature must be above 0.' }, 400), 1],
])('a refusal of a setting that %s is reported', async (_, refusal, attempts) => {
  const { model, requests } = await tunedModel(refusal);
  expect((await failureOf(ask(model))).message).toContain('temperature');
  expect(requests).toHaveLength(attempts);
});

test.each([
  ['among the completion tokens', { completion_tokens: 50, total_tokens: 60 }],
  ['in the total alone', { completion_tokens: 20, total_tokens: 60 }],
  ['with no total', { completion_tokens: 50, total_tokens: null }],
])('reasoning that is counted %s is charged once', async (_, counts) => {
  const { model } = await chatModel(events([said('Fine.', { usage: { prompt_tokens: 10, ...counts } })]));
  expect((await ask(model)).usage).toEqual({ input_tokens: 10, output_tokens: 50 });
});
