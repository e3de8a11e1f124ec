import { randomUUID } from 'node:crypto';
import { SendMessageRequest, Task, TaskState } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { LegacyJsonRpcTransport } from '@a2a-js/sdk/compat/v0_3/client';
import { expect, test, vi } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { served } from './support.ts';

const say = (text: string, more = {}, configuration = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more },
    configuration,
  });
const answered = (text: string) => ({
  status: { state: 'TASK_STATE_COMPLETED' },
  artifacts: [{ parts: [{ text }] }],
});
const plain = (task: unknown) => Task.toJSON(task as Task);

test('a card, send, a conversation, and a choice of agent', async () => {
  const { url, model, get } = await served(['One.', 'Two.', 'Three.', { status: 400, text: 'No.' }]);
  const client = await new ClientFactory().createFromUrl(url);
  expect(await client.getAgentCard()).toMatchObject({ name: 'echo', capabilities: { streaming: true } });
  expect((await get('/a2a/writer/.well-known/agent-card.json')).json).toMatchObject({
    url: `${url}/a2a/writer`,
  });

  const first = (await client.sendMessage(say('Hi'))) as Task;
  expect(plain(first)).toMatchObject(answered('One.'));
  expect(plain(await client.getTask({ tenant: '', id: first.id }))).toMatchObject(answered('One.'));
  await client.sendMessage(say('More', { contextId: first.contextId }));
  expect(model.requests[1]!.body.messages).toHaveLength(4);
  await client.sendMessage(say('Hi', { metadata: { agent: 'writer' } }));
  expect(model.requests[2]!.system).toContain('Write.');

  expect(plain(await client.sendMessage(say('Hi')))).toMatchObject({
    status: { state: 'TASK_STATE_FAILED' },
  });
  await expect(client.sendMessage(say('', { parts: [{ url: 'file:///notes.txt' }] }))).rejects.toThrow(
    'opens no address',
  );
  await expect(
    client.sendMessageStream(say('Hi', { metadata: { agent: './x.yaml' } })).next(),
  ).rejects.toThrow('No agent named');
  await expect(client.getTask({ tenant: '', id: 'absent' })).rejects.toMatchObject({
    name: 'TaskNotFoundError',
  });
});

test.each(['1.0', '0.3'])(
  'a stream takes back the text of a failed attempt (version %s)',
  async (version) => {
    const { url } = await served([{ text: 'It is three', cut: true }, 'Four, I think.']);
    const client =
      version === '1.0'
        ? await new ClientFactory().createFromUrl(`${url}/a2a/echo/`)
        : new LegacyJsonRpcTransport({ endpoint: `${url}/a2a/echo` });
    let [answer, state] = ['', TaskState.TASK_STATE_UNSPECIFIED];
    for await (const { payload } of client.sendMessageStream(say('Hi'))) {
      if (payload?.$case === 'statusUpdate') state = payload.value.status!.state;
      if (payload?.$case === 'artifactUpdate')
        answer = (payload.value.append ? answer : '') + payload.value.artifact!.parts[0]!.content!.value;
    }
    expect([answer, state]).toEqual(['Four, I think.', TaskState.TASK_STATE_COMPLETED]);
  },
);

test('a remote agent is a sub-agent: by a rule, by the model, with its token, and cancelled with its parent', async () => {
  const remote = await served(({ last }) => (last === 'far hang' ? { hang: true } : `Remote: ${last}`), [], {
    MUSTER_TOKEN: 'open-sesame',
  });
  const box = sandbox({
    'agents/front.yaml': `
name: front
instruction: Delegate.
sub_agents:
  - name: far
    agent: \${FAR}/a2a/echo
    headers: { Authorization: "Bearer \${FAR_KEY}" }
    description: Lives elsewhere.
    when: { starts_with: far }
`,
  });
  const model = await box.model([
    ({ tools }) => ({ calls: [[tools[0]!, { task: 'a task' }]] }),
    ({ last }) => `Heard ${last}`,
  ]);
  const env = { FAR: remote.url, FAR_KEY: 'open-sesame' };
  const run = (input: string, more = {}) =>
    box.muster(['run', 'front', input, '--json'], { env: { ...env, ...more } });

  const routed = (await run('far away')).json;
  expect(routed).toMatchObject({ output: 'Remote: far away', delegated_to: ['far'] });
  expect(model.requests).toEqual([]);
  expect((await run('near')).json).toMatchObject({ output: 'Heard Remote: a task', delegated_to: ['far'] });
  expect((await box.muster(['runs', 'replay', routed.run_id, '--json'])).json.output).toBe(
    'Remote: far away',
  );
  expect((await run('far', { FAR_KEY: 'wrong-key' })).json.error.message).toMatch(/remote agent far.*401/);
  expect((await run('far', { FAR_KEY: undefined })).json.error).toMatchObject({ code: 'missing_variable' });

  const hanging = run('far hang');
  await vi.waitFor(() => expect(remote.model.requests).toHaveLength(3), 5000);
  hanging.child.kill('SIGINT');
  await remote.model.requests[2]!.closed;
});

test('a resumed run asks before it sends a remote agent its task again', async () => {
  const remote = await served([{ hang: true }, { status: 400 }, 'Done.']);
  const box = sandbox({
    'front.yaml': `name: front
instruction: Delegate.
sub_agents: [{ name: far, agent: "${remote.url}/a2a/echo", description: Lives elsewhere., when: { contains: Go } }]`,
  });
  const first = box.muster(['run', 'front.yaml', 'Go']);
  await vi.waitFor(() => expect(remote.model.requests).toHaveLength(1), 5000);
  first.child.kill('SIGINT');
  await first;
  const resume = async (flag: string) => (await box.muster(['runs', 'resume', 'last', '--json', flag])).json;

  expect((await resume('--yes')).error.code).toBe('needs_approval');
  expect((await resume('--skip')).error.message).toContain('chose not to repeat it');
  expect(remote.model.requests).toHaveLength(1);
  expect((await resume('--redo')).error.code).toBe('tool_failed');
  expect((await resume('--yes')).error.code).toBe('needs_approval');
  expect((await resume('--redo')).output).toBe('Done.');
});

test('a task outlives its stream, is subscribed to as it stands, and may be cancelled twice', async () => {
  const { url, model } = await served([{ hang: true }]);
  const client = await new ClientFactory().createFromUrl(`${url}/a2a/`);
  const dropped = new AbortController();
  const { value } = await client.sendMessageStream(say('Hi'), { signal: dropped.signal }).next();
  const { id, contextId } = value!.payload!.value as Task;
  await vi.waitFor(() => expect(model.requests).toHaveLength(1), 5000);
  dropped.abort();

  const which = { tenant: '', id, metadata: undefined };
  const updates = client.resubscribeTask(which);
  const nextStatus = async () => ((await updates.next()).value!.payload!.value as Task).status;
  expect(await nextStatus()).toMatchObject({ state: TaskState.TASK_STATE_WORKING });
  expect(await nextStatus()).toMatchObject({ message: { taskId: id, contextId } });
  expect((await client.getTask(which)).status?.state).toBe(TaskState.TASK_STATE_WORKING);
  for (const _ of ['once', 'again'])
    expect((await client.cancelTask(which)).status?.state).toBe(TaskState.TASK_STATE_CANCELED);
  await model.requests[0]!.closed;
});

test('version 0.3 waits unless it is told not to, and each fault has its own code', async () => {
  const { post } = await served(() => 'Done.');
  const rpc = async (method: string, params: object, headers = {}) =>
    (await post('/a2a/echo/', { jsonrpc: '2.0', id: 1, method, params }, headers)).json;
  const message = { kind: 'message', messageId: 'm', role: 'user', parts: [{ kind: 'text', text: 'Hi' }] };
  const send = (configuration: object, more = {}) =>
    rpc('message/send', { message: { ...message, ...more }, configuration });

  const { result } = await send({ acceptedOutputModes: ['text/plain'] });
  expect(result).toMatchObject({
    status: { state: 'completed' },
    artifacts: [{ parts: [{ text: 'Done.' }] }],
  });
  expect((await send({ blocking: false })).result.status.state).toMatch(/submitted|working/);

  const faults = {
    '-32700': (await post('/a2a', '{"jsonrpc"')).json,
    '-32600': (await post('/a2a', { id: 1 })).json,
    '-32601': await rpc('Sing', {}),
    '-32602': await send({}, { parts: [] }),
    '-32001': await send({}, { taskId: 'absent' }),
    '-32002': await rpc('CancelTask', { id: result.id }),
    '-32004': await send({}, { taskId: result.id }),
    '-32009': await rpc('GetTask', { id: result.id }, { 'A2A-Version': '2.0' }),
  };
  expect(Object.values(faults).map(({ error }) => String(error?.code))).toEqual(Object.keys(faults));
});
