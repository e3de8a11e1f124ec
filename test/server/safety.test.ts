import { createHmac } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { AGENTS, gate, served, serveIn } from './support.ts';

const chat = (model: string) => ({ model, messages: [{ role: 'user', content: 'Hi' }] });

test('it refuses to start in the open with no token, on a port in use, or with a broken agent named', async () => {
  const { box, url } = await served([]);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const open = await box.muster(['serve', '--host', '0.0.0.0', '--port', '0'], {
    env: { MUSTER_TOKEN: ' ' },
  });
  expect([open.code, open.stderr]).toEqual([2, expect.stringContaining('MUSTER_TOKEN')]);
  expect((await box.muster(['serve', '--port', new URL(url).port])).stderr).toContain('the port is in use');
  expect((await box.muster(['serve', 'broken', '--port', '0'])).code).toBe(2);
});

test('a page elsewhere cannot drive it', async () => {
  const { get, post, url } = await served([], ['--allow-host', 'agents.example']);
  for (const Host of ['evil.example', '127.0.0.1.evil.example', 'localhost.evil.example:80', '10.0.0.1'])
    expect([Host, (await get('/api/agents', { Host })).status]).toEqual([Host, 403]);
  for (const path of ['/api/runs', '/v1/chat/completions', '/mcp', '/a2a']) {
    for (const Origin of ['https://evil.example', 'null', 'http://127.0.0.1:1'])
      expect([path, Origin, (await post(path, chat('echo'), { Origin })).status]).toEqual([
        path,
        Origin,
        403,
      ]);
  }
  const own = [
    { Origin: url },
    { Host: 'localhost:1' },
    { Host: '[::1]:1' },
    { Host: 'agents.example', Origin: 'https://agents.example' },
  ];
  for (const headers of own) expect((await get('/health', headers)).status).toBe(200);
});

test('with a token, every protocol needs it, and it is never shown', async () => {
  const token = 'a-long-random-token';
  const { get, post, stop } = await served([], [], { MUSTER_TOKEN: token });
  for (const path of ['/api/runs', '/v1/chat/completions', '/mcp', '/a2a/echo', '/api/generate'])
    expect([path, (await post(path, {}, { Authorization: 'Bearer wrong' })).status]).toEqual([path, 401]);
  for (const path of [
    '/api/agents',
    '/v1/models',
    '/.well-known/agent-card.json',
    `/api/runs?token=${token}`,
  ])
    expect([path, (await get(path)).status]).toEqual([path, 401]);
  expect((await get('/health')).status).toBe(200);
  expect((await get('/api/agents', { Authorization: `Bearer ${token}` })).status).toBe(200);
  const { stdout, stderr } = await stop();
  expect(stdout + stderr).not.toContain(token);
});

test('a caller names an agent, and nothing else', async () => {
  const { box, post, get } = await served([], [], {}, { 'private.yaml': AGENTS['agents/echo.yaml'] });
  for (const agent of [
    './private.yaml',
    'private.yaml',
    box.path('private.yaml'),
    'agents/echo.yaml',
    '..',
    '__proto__',
    '',
  ]) {
    expect([agent, (await post('/api/runs', { agent, input: 'x' })).status]).toEqual([agent, 404]);
    expect((await post('/v1/chat/completions', chat(agent))).status).toBe(404);
  }
  expect((await get('/api/agents/..%2Fprivate.yaml')).status).toBe(404);
  const extras = [
    { tools: ['shell'] },
    { model: 'openai/other' },
    { yes: true },
    { files: [{ path: 'private.yaml' }] },
    { input: 3 },
  ];
  for (const extra of extras)
    expect((await post('/api/runs', { agent: 'echo', input: 'x', ...extra })).status).toBe(400);
  for (const body of ['{', '[]', 'null', '{"agent":"echo"}'])
    expect((await post('/api/runs', body)).status).toBe(400);
});

test('with agents named, the others, their runs and all management are out of reach', async () => {
  const box = sandbox(AGENTS);
  await box.model(['Private.']);
  const { run_id } = (await box.muster(['run', 'writer', 'x', '--json'])).json;
  const { get, post } = await serveIn(box, ['./agents/echo.yaml']);
  expect((await get('/api/agents')).json).toMatchObject([{ name: 'echo' }]);
  expect((await post('/api/runs', { agent: 'writer', input: 'x' })).status).toBe(404);
  expect((await get('/api/runs')).json).toEqual([]);
  expect((await get('/api/runs?agent=writer')).json).toEqual([]);
  for (const end of ['', '/events', '/timeline'])
    expect((await get(`/api/runs/${run_id}${end}`)).status).toBe(404);
  expect((await post('/api/install', { name: 'triage-agent' })).status).toBe(403);
  expect((await post('/api/generate', { request: 'An agent' })).status).toBe(403);
});

test('too large a body gets 413, and a full queue 429', async () => {
  const held = gate('Done.');
  const { post, start, state, events } = await served(held.step, [
    '--max-body',
    '1',
    '--concurrency',
    '1',
    '--queue',
    '1',
  ]);
  const large = { agent: 'echo', input: 'x'.repeat(1024 ** 2 + 1) };
  for (const path of ['/api/runs', '/v1/chat/completions', '/mcp', '/a2a']) {
    expect((await post(path, large, { Connection: 'keep-alive' })).status).toBe(413);
    expect(
      (await post(path, large, { Connection: 'keep-alive', 'Transfer-Encoding': 'chunked' })).status,
    ).toBe(413);
  }

  const [, second] = [await start('echo'), await start('echo')];
  expect((await state(second)).status).toBe('queued');
  const message = { messageId: '1', role: 'ROLE_USER', parts: [{ text: 'Hi' }] };
  for (const busy of [
    await post('/v1/chat/completions', chat('echo')),
    await post('/a2a/echo', { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } }),
  ])
    expect([busy.status, busy.headers['retry-after']]).toEqual([429, '1']);
  held.open();
  expect((await events(second)).at(-1).result.status).toBe('completed');
  expect((await post('/v1/chat/completions', chat('echo'))).status).toBe(200);
});

test('a secret in a failure reaches no caller', async () => {
  const { post, start, get } = await served(
    () => ({ status: 400, text: 'Bad key scripted-key and hunter2-hunter2' }),
    [],
    {},
    {
      'agents/keyed.yaml': 'name: keyed\ninstruction: Hi.\nmodel: { api_key: hunter2-hunter2 }\n',
      'agents/typo.yaml': 'name: typo\ninstruction: Hi.\nmodel: { api_key: hunter2-hunter2, nmae: x }\n',
    },
  );
  const seen = [
    await post('/v1/chat/completions', chat('keyed')),
    await get(`/api/runs/${await start('keyed')}/events`),
    await post('/v1/chat/completions', chat('typo')),
    await get('/api/agents/typo'),
  ];
  expect(seen[0]!.text).toContain('Bad key [redacted]');
  expect(seen.map(({ text }) => text).join()).not.toMatch(/scripted-key|hunter2/);
});

test('a webhook needs its signature, and one key starts one run, even after a restart', async () => {
  const env = { MUSTER_WEBHOOK_SECRET: 'shared-secret', MUSTER_TOKEN: 'not-for-webhooks' };
  const { box, model, post, stop } = await served(['Noted.'], [], env);
  const body = '{"action":  "opened é"}';
  const signature = `sha256=${createHmac('sha256', 'shared-secret').update(body).digest('hex')}`;
  const headers = { 'X-Hub-Signature-256': signature, 'Idempotency-Key': 'delivery-1' };
  expect((await post('/webhooks/echo', body)).status).toBe(401);
  expect((await post('/webhooks/echo', `${body} `, headers)).status).toBe(401);

  const replies = await Promise.all([1, 2, 3, 4].map(() => post('/webhooks/echo', body, headers)));
  expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 200, 200, 202]);
  await vi.waitFor(() => expect(model.requests[0]?.last).toBe(body), 5000);
  await stop();

  const again = await (await serveIn(box, [], env)).post('/webhooks/echo', body, headers);
  expect(again.json).toEqual({ run_id: replies[0]!.json.run_id, agent: 'echo', status: 'completed' });
  expect((await (await serveIn(box)).post('/webhooks/echo', body, headers)).status).toBe(403);
});
