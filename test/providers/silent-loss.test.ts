import { describe, expect, test } from 'vitest';
import {
  ask,
  chatModel,
  events,
  failureOf,
  json,
  open,
  said,
  serve,
  WEATHER,
  type Handler,
} from './support.ts';

const LONG = 'The quick brown fox jumps over the lazy dog. '.repeat(1000);
const LLAMA = { server: 'llama.cpp' };
const counted = (prompt_tokens: number, rest = {}) => [said('Fine.', { usage: { prompt_tokens }, ...rest })];

describe('a cut prompt', () => {
  test.each([
    ['a full window', counted(4096)],
    ['a window less a few tokens', counted(2045)],
    ['any count from Ollama, which drops whole messages', counted(37, { system_fingerprint: 'fp_ollama' })],
  ])('is noticed from %s', async (_, chunks) => {
    const { model } = await chatModel(events(chunks));
    const error = await failureOf(ask(model, LONG));
    expect(error).toMatchObject({ code: 'context_exceeded', message: expect.stringContaining('read only') });
  });

  test.each([
    ['no usage', [said('Fine.')], LONG],
    ['a count of zero', counted(0), LONG],
    ['a made-up count', counted(10), LONG],
    ['a made-up round count', counted(1024), LONG],
    ['a prompt that is as long as a window by chance', counted(4096), LONG.slice(0, 45 * 409)],
    ['a prompt of mostly spaces', counted(4096), `a${' '.repeat(100_000)}b`],
    ['a true count', counted(10_010, { system_fingerprint: 'fp_ollama' }), LONG],
  ])('is not suspected from %s', async (_, chunks, prompt) => {
    const { model, requests } = await chatModel(events(chunks));
    const reply = await ask(model, { messages: [{ role: 'user', text: prompt }] });
    expect(reply.message.text).toBe('Fine.');
    expect(requests).toHaveLength(1);
  });
});

describe('dropped tools', () => {
  const llamaServer =
    (props: object, tokens: number): Handler =>
    (response, seen) =>
      (seen.url.startsWith('/props') ? json(props) : events(counted(tokens), LLAMA))(response, seen);

  test("are noticed from llama-server's /props, and only when there are tools", async () => {
    const { model } = await chatModel(llamaServer({ chat_template_caps: { supports_tools: false } }, 500));
    expect((await ask(model)).message.text).toBe('Fine.');
    expect(await failureOf(ask(model, { tools: [WEATHER] }))).toMatchObject({ code: 'model_incapable' });
  });

  test('are noticed from its count when /props does not say', async () => {
    const { model } = await chatModel(llamaServer({}, 12));
    expect(await failureOf(ask(model, { tools: [WEATHER] }))).toMatchObject({ code: 'model_incapable' });
  });

  test('are asked about once', async () => {
    const { model, requests } = await chatModel(
      llamaServer({ chat_template_caps: { supports_tools: true } }, 500),
    );
    await ask(model, { tools: [WEATHER] });
    await ask(model, { tools: [WEATHER] });
    expect(requests.filter(({ url }) => url.startsWith('/props'))).toHaveLength(1);
  });

  test('are not suspected of another server, whatever it counts', async () => {
    const { model, requests } = await chatModel(events(counted(12)));
    await ask(model, { tools: [WEATHER] });
    expect(requests).toHaveLength(1);
  });
});

describe("Ollama's context", () => {
  const done = (prompt_eval_count: number) =>
    json({ message: { content: 'Fine.' }, done: true, prompt_eval_count, eval_count: 2 });
  const tooLong = json({ error: 'the input length exceeds the context length' }, 400);

  async function ollama(handlers: Handler[], settings = {}) {
    const { url, requests } = await serve(...handlers);
    const model = await open({ name: 'ollama/small', ...settings }, { OLLAMA_HOST: url });
    return { model, sizes: () => requests.map(({ body }) => body.options.num_ctx) };
  }

  test('grows with the prompt and never shrinks', async () => {
    const { model, sizes } = await ollama([done(20), done(10_010), done(20)]);
    expect((await ask(model)).usage).toEqual({ input_tokens: 20, output_tokens: 2 });
    await ask(model, LONG);
    await ask(model);
    expect(sizes()).toEqual([8192, 32_768, 32_768]);
  });

  test.each([
    ['refused', tooLong],
    ['cut by an older release', done(16_384)],
  ])('grows again when a dense prompt is %s', async (_, first) => {
    const { model, sizes } = await ollama([first, done(20_020)]);
    expect((await ask(model, '7'.repeat(20_000))).shown).toBe('Fine.');
    expect(sizes()).toEqual([16_384, 32_768]);
  });

  test("fails when the model's own limit is too small", async () => {
    const { model } = await ollama([done(2048)]);
    expect(await failureOf(ask(model, LONG))).toMatchObject({ code: 'context_exceeded', retryable: false });
  });

  test('stays at context_tokens', async () => {
    const { model, sizes } = await ollama([tooLong], { context_tokens: 3000 });
    expect((await failureOf(ask(model, LONG))).code).toBe('context_exceeded');
    expect(sizes()).toEqual([3000]);
    expect(model.traits.contextTokens).toBe(3000);
  });

  test('is not the trouble when the model is missing', async () => {
    const { model } = await ollama([json({ error: "model 'small' not found" }, 404)]);
    expect((await failureOf(ask(model))).hint).toContain('ollama pull small');
  });
});
