import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI } from '../support/cli.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import { AGENTS, gate, serveIn, WRITE } from './support.ts';

const TRANSPORTS = {
  stdio: async ({ dir, env }: Sandbox) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp', 'echo', 'writer'],
      cwd: dir,
      env: env as Record<string, string>,
    }),
  http: async (box: Sandbox) =>
    new StreamableHTTPClientTransport(new URL('/mcp', (await serveIn(box, ['echo', 'writer'])).url)),
};

test.each([
  ['stdio', 'legacy'],
  ['stdio', 'auto'],
  ['http', 'legacy'],
  ['http', 'auto'],
] as const)('each agent is a tool, over %s (%s versions)', async (kind, mode) => {
  const box = sandbox(AGENTS);
  const model = await box.model(['Hello.', WRITE, { hang: true }]);
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(await TRANSPORTS[kind](box));
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools).toMatchObject([
    { name: 'echo', description: 'Repeats things.' },
    { name: 'writer' },
  ]);
  const progress: unknown[] = [];
  const call = (name: string, args: Record<string, unknown> = { input: 'Hi' }) =>
    client.callTool({ name, arguments: args }, { onprogress: ({ message }) => progress.push(message) });
  expect((await call('echo')).content).toEqual([{ type: 'text', text: 'Hello.' }]);
  expect(progress).toEqual(['Started echo', 'Asking openai/scripted']);
  expect(await call('writer')).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('needs_approval') }],
  });
  expect(await call('echo', { input: 'Hi', yes: true })).toMatchObject({ isError: true });
  await expect(call('./agents/echo.yaml')).rejects.toThrow('No agent named');

  call('echo').catch(() => {});
  await vi.waitFor(() => expect(model.requests).toHaveLength(3), 5000);
  await client.close();
  await model.requests[2]!.closed;
});

test('standard output holds only the protocol, and the end of input ends it once it has answered', async () => {
  const box = sandbox();
  await box.model(['Hello.']);
  const clientInfo = { name: 'test', version: '1' };
  const input = [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'default-agent', arguments: { input: 'Hi' } } },
  ].map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const { code, stdout, stderr } = await box.muster(['mcp', '--json'], {
    input: `not JSON\n${input.join('')}`,
  });
  const lines = stdout.trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { id: 1 },
    { id: 2, result: { content: [{ text: 'Hello.' }] } },
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining('default-agent')]);
  expect(await box.muster(['mcp', 'absent', '--json'])).toMatchObject({ code: 3, stdout: '' });
});

test('progress goes on while one step lasts', async () => {
  const box = sandbox(AGENTS);
  const slow = gate('At last.');
  await box.model([slow.step]);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(await TRANSPORTS.stdio(box));
  onTestFinished(() => client.close());
  const heard: unknown[] = [];
  const onprogress = ({ message }: { message?: string }) => heard.push(message) === 3 && slow.open();
  await client.callTool({ name: 'echo', arguments: { input: 'Hi' } }, { onprogress });
  expect(heard).toEqual(['Started echo', 'Asking openai/scripted', 'Asking openai/scripted']);
});
