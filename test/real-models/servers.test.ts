// The converted GGUF file behind real servers, through the built CLI.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { LIGHT_WRITER } from '../../src/models/local/known-models.ts';
import { project, realModel } from './models.ts';
import { OLLAMA_MODEL, startLlamaServer, startOllama, type Server } from './servers.ts';

/** One thread suffers least on a busy machine, and the smallest usual context makes a long prompt cheap. */
const SIZES = { threads: 1, contextTokens: 2048 };
const OVER_THE_DEFAULT = `${'word '.repeat(2100)}\nWhat is the capital of France?`;
const OVER_THE_MODEL = 'word '.repeat(10_500);
const QUESTION = 'What is the capital of France?';
const SCHEMA = {
  type: 'object',
  properties: { city: { enum: ['Paris', 'Rome'] } },
  required: ['city'],
  additionalProperties: false,
};

type Run = (input: string, more?: object) => ReturnType<ReturnType<typeof project>['muster']>;

function runner(provider: string, env: () => Record<string, string>): Run {
  return (input, more) => {
    const model = { provider, name: OLLAMA_MODEL, temperature: 0, max_output_tokens: 200 };
    const agent = JSON.stringify({ name: 'a', instruction: 'Answer in one sentence.', model, ...more });
    return project({ 'a.json': agent }).muster(['run', 'a.json', '--json'], { input, env: env() });
  };
}

function serving(start: typeof startOllama): () => string {
  let server: Server | undefined;
  beforeAll(async () => void (server = await start(await realModel(LIGHT_WRITER), SIZES)));
  afterAll(() => server?.stop());
  return () => server!.url;
}

function behavesWell(run: Run) {
  it('answers', async () => {
    const { json } = await run(QUESTION);
    expect(json).toMatchObject({ status: 'completed', output: expect.stringContaining('Paris') });
    expect(json.usage.output_tokens).toBeGreaterThan(0);
  });

  it('keeps to a schema', async () => {
    const { json } = await run(QUESTION, { output_schema: SCHEMA });
    expect(json.output).toEqual({ city: expect.stringMatching(/^(Paris|Rome)$/) });
  });

  it('fails when the model has no place for tools', async () => {
    const { code, json } = await run('What is in notes.txt?', { tools: ['read_file'] });
    expect(code).toBe(1);
    expect(json.error.message).toMatch(/tools/);
  });

  it('fails on a prompt that does not fit, and does not answer a part of it', async () => {
    const { code, json } = await run(OVER_THE_MODEL);
    expect([code, json.error?.code]).toEqual([1, 'context_exceeded']);
  });
}

describe('llama-server', () => {
  const url = serving(startLlamaServer);
  behavesWell(runner('openai', () => ({ OPENAI_BASE_URL: `${url()}/v1` })));
});

describe('Ollama', () => {
  const url = serving(startOllama);

  describe('as an OpenAI endpoint', () => {
    behavesWell(runner('openai', () => ({ OPENAI_BASE_URL: `${url()}/v1` })));
  });

  describe('by its own API', () => {
    const run = runner('ollama', () => ({ OLLAMA_HOST: url() }));
    behavesWell(run);

    it("reads all of a prompt that is longer than the server's default context", async () => {
      const { json } = await run(OVER_THE_DEFAULT);
      expect(json.usage.input_tokens).toBeGreaterThan(2100);
    });
  });
});
