import { existsSync, readdirSync, rmSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { expect, test, vi } from 'vitest';
import { answering, ROUTER, ROUTER_REQUEST } from '../plastes/answers.ts';
import { sandbox } from '../support/sandbox.ts';
import { AGENTS, eventsIn, gate, served, serveIn, WRITE } from './support.ts';

const answerIn = (events: { type: string; text?: string }[]) =>
  events.flatMap(({ type, text }) => (type === 'text_delta' ? text : [])).join('');

test('lists and describes agents, as the OpenAPI document says', async () => {
  const keyed =
    'name: keyed\ninstruction: Hi.\nmodel: { name: openai/x, api_key: hunter2-hunter2 }\nsub_agents: [{ name: echo }]\n';
  const { get, post, box } = await served(['Hi.'], [], {}, { 'agents/keyed.yaml': keyed });
  const { paths } = (await get('/openapi.json')).json;
  const problems = (path: string, method: string, value: unknown) =>
    new Validator(paths[path][method].responses[200].content['application/json'].schema).validate(value)
      .errors;

  const agents = (await get('/api/agents')).json;
  expect(agents).toContainEqual({
    name: 'echo',
    description: 'Repeats things.',
    format: 'muster',
    kind: 'agent',
    source: 'project',
    installed: true,
  });
  expect(agents).toContainEqual(
    expect.objectContaining({ name: 'broken', problem: expect.stringContaining('instruction') }),
  );
  expect(problems('/api/agents', 'get', agents)).toEqual([]);

  const detail = await get('/api/agents/keyed');
  expect(detail.json.tree.children).toMatchObject([{ name: 'echo' }]);
  expect(detail.json.files.map(({ name }: { name: string }) => name)).toEqual(['keyed.yaml', 'echo.yaml']);
  expect(detail.text).not.toContain('hunter2');
  expect(problems('/api/agents/{name}', 'get', detail.json)).toEqual([]);
  expect((await get('/api/agents/triage-agent')).json.tree.children).toHaveLength(4);
  expect(existsSync(`${box.home}/agents/triage-agent`)).toBe(false);

  const result = (await post('/api/runs', { agent: 'echo', input: 'x', wait: true })).json;
  expect(problems('/api/runs', 'post', result)).toEqual([]);
  expect(problems('/api/runs', 'get', (await get('/api/runs')).json)).toEqual([]);
  expect(
    problems('/api/runs/{id}/timeline', 'get', (await get(`/api/runs/${result.run_id}/timeline`)).json),
  ).toEqual([]);
});

test('a stream resumes after any event, from memory and from the history', async () => {
  const { box, start, events, get, stop } = await served(['Hello there']);
  const id = await start('echo');
  const all = await events(id);
  expect(answerIn(all)).toBe('Hello there');
  expect(all.at(-1)).toMatchObject({
    type: 'run_finished',
    result: { status: 'completed', output: 'Hello there' },
  });
  for (const [index, { id: last }] of all.entries())
    expect(await events(id, { 'Last-Event-ID': last })).toEqual(all.slice(index + 1));
  expect((await get(`/api/runs/${id}/events?after=${all.at(-1).id}`)).status).toBe(204);
  expect((await get(`/api/runs/${id}/events?after=x`)).status).toBe(400);
  await stop();

  const later = await serveIn(box);
  const midway = all.findIndex(({ type }) => type === 'text_delta');
  expect(await later.events(id, { 'Last-Event-ID': all[midway].id })).toEqual(
    all.slice(midway).filter(({ type }) => type !== 'text_delta'),
  );
  expect(await later.state(id)).toMatchObject({ status: 'completed', output: 'Hello there' });
});

test('text that may be a tool call is held back, and sent only if it is the answer', async () => {
  const { start, events } = await served(['<tool_call>{"name":"read_file"}</tool_call>', '{"a": 1}']);
  expect(answerIn(await events(await start('writer')))).toBe('{"a": 1}');
});

test('a call that writes waits for its approval, and can be declined or cancelled', async () => {
  const { box, start, state, post, events } = await served([
    WRITE,
    'Declined.',
    WRITE,
    WRITE,
    WRITE,
    'Written.',
  ]);
  async function asked() {
    const id = await start('writer');
    await vi.waitFor(
      async () => expect((await state(id)).approvals).toMatchObject([{ kind: 'tool', tool: 'write_file' }]),
      5000,
    );
    return id;
  }
  const declined = await asked();
  await post(`/api/runs/${declined}/approvals/1`, { approve: false });
  expect((await events(declined)).map(({ type }) => type)).toEqual(
    expect.arrayContaining(['approval_requested', 'approval_settled']),
  );
  expect((await post(`/api/runs/${declined}/approvals/1`, { approve: true })).status).toBe(404);

  const cancelled = await post(`/api/runs/${await asked()}/cancel`);
  expect(cancelled.json).toMatchObject({ status: 'cancelled', approvals: [] });
  const unasked = await post('/api/runs', { agent: 'writer', input: 'go', wait: true });
  expect(unasked.json.error.code).toBe('needs_approval');
  expect(existsSync(box.path('note.txt'))).toBe(false);

  const approved = await asked();
  await post(`/api/runs/${approved}/approvals/1`, { approve: true });
  await events(approved);
  expect(box.read('note.txt')).toBe('hello');
});

test('uploads reach prompts and tools, stay for the next turn, and leave no temporary file', async () => {
  const read = { calls: [['read_file', { path: 'logs/a/app.log' }]] as [string, unknown][] };
  const box = sandbox({ ...AGENTS, 'tmp/.keep': '' });
  const model = await box.model([read, 'One.', read, 'Two.']);
  const { post, stop } = await serveIn(box, [], { TMPDIR: box.path('tmp'), TEMP: box.path('tmp') });
  const files = [
    { name: 'logs/a/app.log', content: Buffer.from('disk füll').toString('base64'), encoding: 'base64' },
    { name: 'note.md', content: 'A note.' },
  ];
  const first = (await post('/api/runs', { agent: 'writer', input: 'Look.', files, wait: true })).json;
  await post('/api/runs', { agent: 'writer', input: 'Again.', follows: first.run_id, wait: true });
  expect(model.requests[0]!.last).toContain('A note.');
  expect(model.requests[1]!.last).toContain('disk füll');
  expect(model.requests[3]!.last).toContain('disk füll');
  expect(model.requests[2]!.body.messages).toContainEqual(expect.objectContaining({ content: 'One.' }));
  expect((await post('/api/runs', { agent: 'echo', input: 'x', follows: first.run_id })).status).toBe(404);

  for (const names of [['../x'], ['/x'], ['a/../../x'], ['C:\\x'], ['a\0'], [''], ['a', 'a'], ['a', 'a/b']]) {
    const refused = await post('/api/runs', {
      agent: 'writer',
      files: names.map((name) => ({ name, content: '' })),
    });
    expect([names, refused.status]).toEqual([names, 400]);
  }
  await stop();
  expect(readdirSync(box.path('tmp'))).toEqual(['.keep']);
});

test('an edited, a new and a removed agent are noticed', async () => {
  const { box, post } = await served(({ system }) => system);
  const run = (agent: string) => post('/api/runs', { agent, input: 'x', wait: true });
  expect((await run('echo')).json.output).toContain('Repeat.');
  box.write({
    'agents/echo.yaml': 'name: echo\ninstruction: Shout.\n',
    'agents/late.yaml': 'name: late\ninstruction: Late.\n',
  });
  expect((await run('echo')).json.output).toContain('Shout.');
  expect((await run('late')).json.output).toContain('Late.');
  rmSync(box.path('agents/late.yaml'));
  expect((await run('late')).status).toBe(404);
  expect((await run('broken')).json.error.code).toBe('invalid_file');
});

test('on SIGTERM a run finishes if it can, and else can be resumed', async () => {
  const quick = gate('In time.');
  let hangs = true;
  const { box, model, start, state, get, stop } = await served(
    ({ last }) => (last === 'quick' ? quick.step() : hangs ? { hang: true } : 'Resumed.'),
    ['--grace', '1', '--concurrency', '2'],
  );
  const ids = [
    await start('echo', 'quick'),
    await start('echo', 'slow'),
    await start('echo', 'slow'),
    await start('echo', 'queued'),
  ];
  await vi.waitFor(() => expect(model.requests).toHaveLength(2), 5000);
  const stopped = stop();
  await vi.waitFor(async () => expect((await get('/health')).status).toBe(503));
  expect((await state(ids[3]!)).status).toBe('queued');
  quick.open();
  const { code, stderr } = await stopped;
  expect(code).toBe(0);
  expect(stderr).toContain(`runs resume ${ids[1]}`);

  hangs = false;
  const outputs = [];
  for (const id of [ids[0], ids[1], ids[3]])
    outputs.push((await box.muster(['runs', 'resume', id!, '--json'])).json.output);
  expect(outputs).toEqual(['In time.', 'Resumed.', 'Resumed.']);
});

test('installs, asks for consent, and updates with the diff first', async () => {
  const agent = (version: string, words: string) =>
    `name: shop\nversion: ${version}\ndescription: Sells.\ninstruction: ${words}\nsub_agents: [{ name: far, agent: "http://127.0.0.1:1/a2a" }]\n`;
  const box = sandbox({ 'source/shop/agent.yaml': agent('1.0.0', 'Sell.') });
  await box.model(['Sold.']);
  await box.muster(['publish', './source/shop', '--to', 'registry']);
  await box.muster(['registry', 'add', 'team', './registry']);
  const { get, post, start, state, events } = await serveIn(box);

  expect((await get('/api/search?q=shop')).json.hits).toMatchObject([{ name: 'shop', registry: 'team' }]);
  expect((await post('/api/runs', { agent: 'shop', input: 'x' })).status).toBe(404);
  expect((await post('/api/install', { name: './source/shop' })).status).toBe(400);
  expect((await post('/api/install', { name: 'shop' })).json).toMatchObject({
    version: '1.0.0',
    status: 'installed',
  });

  const id = await start('shop');
  await vi.waitFor(
    async () => expect((await state(id)).approvals[0].question).toContain('the remote agent far'),
    5000,
  );
  await post(`/api/runs/${id}/approvals/1`, { approve: true });
  expect((await events(id)).at(-1).result.output).toBe('Sold.');

  box.write({ 'source/shop/agent.yaml': agent('1.1.0', 'Sell more.') });
  await box.muster(['publish', './source/shop', '--to', 'registry']);
  const [preview] = (await post('/api/update', { name: 'shop', dry_run: true })).json.agents;
  expect(preview).toMatchObject({
    status: 'available',
    diff: expect.stringContaining('+instruction: Sell more.'),
  });
  expect((await post('/api/update', { name: 'shop' })).json.agents).toMatchObject([
    { status: 'updated', to: '1.1.0' },
  ]);
});

test('generates an agent, with its steps as they happen', async () => {
  const { post, get } = await served(answering(ROUTER));
  const stream = await post(
    '/api/generate',
    { request: ROUTER_REQUEST, test: false },
    { Accept: 'text/event-stream' },
  );
  const events = eventsIn(stream.text);
  expect(events[0]).toMatchObject({ type: 'step', message: expect.stringContaining('[1/4]') });
  const { result } = events.at(-1);
  expect(result).toMatchObject({ status: 'created', agent: { tree: { children: [{}, {}] } } });
  expect((await get(`/api/agents/${result.name}`)).status).toBe(200);
  expect((await post('/api/generate', { request: ' ' })).status).toBe(400);
});
