// What the protocol lets a server do, and the shop in mcp.test.ts does not.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { ClientRequest } from 'node:http';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { served } from '../server/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { fixture, serve, toolsOf } from './support.ts';

const text = (value: string) => ({ type: 'text' as const, text: value });
const tool = (name: string, more = {}) => ({ name, inputSchema: { type: 'object' as const }, ...more });
const toolsAt = (url: string, more = {}) => toolsOf(sandbox(), { mcp_servers: { far: { url, ...more } } });

interface Reply {
  result?: object;
  error?: object;
  status?: number;
  headers?: Record<string, string>;
  /** The method of a notification that goes first. */
  notice?: string;
}

/** A server that answers each method but the handshake as it is told. */
async function scripted(methods: Record<string, () => Reply>) {
  const initialize = (): Reply => ({
    result: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: { listChanged: true } },
      serverInfo: { name: 'far', version: '1' },
    },
  });
  const { url, requests } = await serve(({ body }, response) => {
    const { id, method } = JSON.parse(body || '{}');
    if (id === undefined) return response.writeHead(body ? 202 : 405).end();
    const { status = 200, headers, notice, ...reply } = (methods[method] ?? initialize)();
    response.writeHead(status, { 'content-type': 'text/event-stream', ...headers });
    for (const message of [...(notice ? [{ method: notice }] : []), { id, ...reply }])
      response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
    return response.end();
  });
  const count = (method: string) => requests.filter(({ body }) => body.includes(`"${method}"`)).length;
  return { count, ...(await toolsAt(url)) };
}

test('a list is fetched again after the server tells of a change, and kept while that fails', async () => {
  const lists = [{ result: { tools: [tool('old')] } }, { status: 503 }, { result: { tools: [tool('new')] } }];
  const far = await scripted({
    'tools/list': () => lists.shift()!,
    'tools/call': () => ({ notice: 'notifications/tools/list_changed', result: { content: [] } }),
  });
  const names = async () => (await far.list()).map(({ name }) => name);
  expect([await names(), await names()]).toEqual([['far__old'], ['far__old']]);
  await far.call('far__old');
  expect([await names(), await names(), await names()]).toEqual([['far__old'], ['far__new'], ['far__new']]);
  expect(far.count('tools/list')).toBe(3);
});

const failure = (words: string) => ({ isError: true, text: expect.stringContaining(words) });
const needsScope = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="write"' };

test.each<[string, Reply, object]>([
  [
    'every kind of content',
    {
      result: {
        content: [
          text('Here.'),
          { type: 'audio', data: '', mimeType: 'audio/wav' },
          { type: 'resource_link', name: 'a', uri: 'shop:a' },
          { type: 'resource', resource: { uri: 'shop:b', text: 'B' } },
          { type: 'resource', resource: { uri: 'shop:c', blob: '' } },
        ],
      },
    },
    { text: expect.stringMatching(/^Here\.\n.*audio\/wav.*\n\[a: shop:a]\nB\n.*shop:c.*$/) },
  ],
  [
    'structured content beside an image',
    {
      result: { content: [{ type: 'image', data: '', mimeType: 'image/png' }], structuredContent: { n: 3 } },
    },
    { text: expect.stringContaining('{"n":3}'), data: { n: 3 } },
  ],
  ['a protocol error', { error: { code: -32_602, message: 'No such order.' } }, failure('No such order.')],
  ['a 403', { status: 403 }, failure('HTTP 403')],
  ['a missing scope', { status: 403, headers: needsScope }, failure('write')],
  ['a 413', { status: 413 }, failure('HTTP 413')],
])('%s is a result for the model, and the session goes on', async (_, reply, result) => {
  const far = await scripted({
    'tools/list': () => ({ result: { tools: [tool('act')] } }),
    'tools/call': () => reply,
  });
  expect([await far.call('far__act'), await far.call('far__act')]).toEqual([result, result]);
  expect(far.count('initialize')).toBe(1);
});

test('an output schema of draft 7, as servers on the first SDK give it, is checked', async () => {
  const outputSchema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    required: ['n'],
  };
  const outputs = [{ n: 3 }, {}];
  const far = await scripted({
    'tools/list': () => ({ result: { tools: [tool('count', { outputSchema })] } }),
    'tools/call': () => ({ result: { content: [], structuredContent: outputs.shift() } }),
  });
  expect(await far.call('far__count')).toMatchObject({ data: { n: 3 } });
  expect(await far.call('far__count')).toEqual(failure('output schema'));
});

test('a server that has only the version of 2026 is reached over stdio', async () => {
  const shop = { command: 'node', args: [fixture('stdio.mjs'), 'modern'] };
  const tools = await toolsOf(sandbox(), { mcp_servers: { shop } });
  expect(await tools.call('shop__echo', { text: 'Hi' })).toEqual({ text: 'Hi' });
});

test('a server that has only the version of 2026 is reached over HTTP, and tells of a change', async () => {
  const names = ['old'];
  const create = () => {
    const server = new Server(
      { name: 'far', version: '1' },
      { capabilities: { tools: { listChanged: true } } },
    );
    server.setRequestHandler('tools/list', () => ({ tools: names.map((name) => tool(name)) }));
    server.setRequestHandler('tools/call', () => ({ content: [text('Done.')] }));
    return server;
  };
  const handler = createMcpHandler(create, { legacy: 'reject' });
  onTestFinished(() => handler.close());
  const { url } = await serve(async ({ method, headers, body }, response) => {
    const init = { method, headers: headers as Record<string, string>, body: body || undefined };
    const answer = await handler.fetch(new Request(url, init));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  const far = await toolsAt(url);
  expect(await far.call('far__old')).toEqual({ text: 'Done.' });
  names.push('new');
  handler.notify.toolsChanged();
  await expect.poll(() => far.list()).toHaveLength(2);
});

test('a cancelled call ends at a server that keeps no sessions', async () => {
  const { url, model } = await served([{ hang: true }]);
  const far = await toolsAt(`${url}/mcp`);
  const stop = new AbortController();
  const call = far.call('far__echo', { input: 'Hi' }, { signal: stop.signal });
  await expect.poll(() => model.requests, { timeout: 30_000 }).toHaveLength(1);
  stop.abort(new Error('Enough.'));
  await expect(call).rejects.toThrow('Enough.');
  await model.requests[0]!.closed;
});

test("no limit on a connection's silence comes before a call's own", async () => {
  const limits = new Set<unknown>();
  const note = (event: unknown) => limits.add((event as { request: ClientRequest }).request.socket?.timeout);
  subscribe('http.client.response.finish', note);
  onTestFinished(() => void unsubscribe('http.client.response.finish', note));
  await (await scripted({ 'tools/list': () => ({ result: { tools: [] } }) })).list();
  expect([...limits]).toEqual([0]);
});
