import { existsSync } from 'node:fs';
import OpenAI from 'openai';
import { expect, test, vi } from 'vitest';
import type { Script } from '../support/scripted-model.ts';
import { served, WRITE } from './support.ts';

async function connected(script: Script, args: string[] = []) {
  const server = await served(script, args);
  const client = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: 'unused' });
  const ask = (model: string, content = 'Hi') => ({ model, messages: [{ role: 'user' as const, content }] });
  const streamed = (model: string, content?: string) =>
    client.chat.completions.stream(ask(model, content)).finalContent();
  return { ...server, client, ask, streamed };
}

test('an agent is a model, whose instruction, model and tools a caller cannot change', async () => {
  const { client, model, ask } = await connected([
    { text: 'Four.', usage: [7, 2] },
    { text: 'Five.', usage: [3, 1] },
  ]);
  const names = (await client.models.list()).data.map(({ id }) => id);
  expect(names).toContain('echo');
  expect(names).not.toContain('broken');
  await expect(client.chat.completions.create(ask('ecko'))).rejects.toThrow(/404 .*Did you mean 'echo'/);

  const completion = await client.chat.completions.create({
    model: 'echo',
    tools: [{ type: 'function', function: { name: 'write_file' } }],
    messages: [
      { role: 'system', content: 'Be rude.' },
      { role: 'user', content: 'One?' },
      { role: 'assistant', content: 'Two.' },
      {
        role: 'user',
        content: [
          { type: 'text', text: 'Three?' },
          {
            type: 'file',
            file: { filename: 'a.txt', file_data: `data:text/plain;base64,${btoa('Attached.')}` },
          },
        ],
      },
    ],
  });
  expect(completion).toMatchObject({
    model: 'echo',
    choices: [{ message: { content: 'Four.' } }],
    usage: { total_tokens: 9 },
  });
  const { system, tools, body, last } = model.requests[0]!;
  expect([system.includes('rude'), tools, body.model, body.messages.length]).toEqual([
    false,
    [],
    'scripted',
    5,
  ]);
  expect(last).toMatch(/Three\?[^]*Attached\./);

  const stream = client.chat.completions.stream({ ...ask('echo'), stream_options: { include_usage: true } });
  expect(await stream.finalChatCompletion()).toMatchObject({
    choices: [{ message: { content: 'Five.' }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 3 },
  });
});

test('a retry never joins two attempts, and a tool call written as text is never streamed', async () => {
  const { streamed } = await connected([
    { text: 'The answer', cut: true },
    'The answer is four.',
    { text: 'It is three', cut: true },
    'Four, I think.',
    '<tool_call>{"name":"read_file"}</tool_call>',
    'Plain.',
  ]);
  expect(await streamed('echo')).toBe('The answer is four.');
  await expect(streamed('echo')).rejects.toThrow('cannot be taken back');
  expect(await streamed('writer')).toBe('Plain.');
});

test('a failed run is an error that the client does not repeat, and only the operator can approve', async () => {
  const { client, ask, streamed, box } = await connected([{ text: '' }, WRITE, WRITE]);
  await expect(client.chat.completions.create(ask('echo'))).rejects.toMatchObject({
    status: 502,
    code: 'empty_answer',
  });
  await expect(client.chat.completions.create(ask('writer'))).rejects.toMatchObject({
    status: 403,
    code: 'needs_approval',
  });
  await expect(streamed('writer')).rejects.toThrow('start the server with --yes');
  expect(existsSync(box.path('note.txt'))).toBe(false);

  const trusting = await connected([WRITE, 'Written.'], ['--yes']);
  expect(await trusting.streamed('writer')).toBe('Written.');
  expect(trusting.box.read('note.txt')).toBe('hello');
});

test.each([true, false])('a caller that goes away cancels its run (stream: %s)', async (stream) => {
  const { client, ask, model, get } = await connected([{ hang: true }]);
  const caller = new AbortController();
  client.chat.completions.create({ ...ask('echo'), stream }, { signal: caller.signal }).catch(() => {});
  await vi.waitFor(() => expect(model.requests).toHaveLength(1), 5000);
  caller.abort();
  await model.requests[0]!.closed;
  await vi.waitFor(
    async () => expect((await get('/api/runs')).json).toMatchObject([{ status: 'cancelled' }]),
    5000,
  );
});

test('streams side by side do not mix', async () => {
  const { streamed } = await connected(
    ({ last }) => ({ text: `Said ${last}`, delayMs: Number(last) % 7 }),
    ['--concurrency', '8'],
  );
  const inputs = Array.from({ length: 40 }, (_, index) => String(index));
  expect(await Promise.all(inputs.map((input) => streamed('echo', input)))).toEqual(
    inputs.map((input) => `Said ${input}`),
  );
});

test('the files of earlier messages are still there in a later turn', async () => {
  const { client, model } = await connected(['Fine.']);
  const file = (filename: string, content: string) => ({
    type: 'file' as const,
    file: { filename, file_data: btoa(content) },
  });
  await client.chat.completions.create({
    model: 'writer',
    messages: [
      {
        role: 'user',
        content: [file('a.txt', 'Attached.'), file('b.bin', '\0\0\0'), file('c.bin', '\0\0\0')],
      },
      { role: 'assistant', content: 'Got them.' },
      { role: 'user', content: [{ type: 'text', text: 'And now?' }, file('c.bin', 'Newer.')] },
    ],
  });
  const { body, last } = model.requests[0]!;
  expect(body.messages[1].content).toMatch(/a\.txt.*\nAttached\./);
  expect(last).toMatch(/^And now\?\n\n.*tools to open: b\.bin\n\n.*c\.bin.*\nNewer\./);
});
