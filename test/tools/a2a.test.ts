// A remote sub-agent that is not Muster's own server.
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { serve } from './support.ts';

const CARD = '/.well-known/agent-card.json';

/** An HTTP status, or the rest of a JSON-RPC response. */
type Reply = number | object;

/** Its card is at the root and names /rpc, which redirects to /rpc/. The last reply answers all the rest. */
async function remote(replies: Reply[], { path = '/rpc', version = '1.0' } = {}) {
  const methods: string[] = [];
  const { url } = await serve((request, response) => {
    const at = `${url}/rpc`;
    const card =
      version === '1.0'
        ? { supportedInterfaces: [{ url: at, protocolBinding: 'JSONRPC', protocolVersion: version }] }
        : { url: at, protocolVersion: version, defaultInputModes: [], defaultOutputModes: [] };
    const about = { name: 'far', description: 'Far.', version: '1', capabilities: {}, skills: [] };
    if (request.url === CARD) return response.end(JSON.stringify({ ...about, ...card }));
    if (request.url === '/rpc') return response.writeHead(307, { location: '/rpc/' }).end();
    if (request.url !== '/rpc/') return response.writeHead(404).end();
    const { id, method } = JSON.parse(request.body);
    const reply = replies[Math.min(methods.push(method), replies.length) - 1];
    if (typeof reply === 'number') return response.writeHead(reply).end();
    return response.end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
  const sub_agents = [{ name: 'far', agent: url + path, when: 'otherwise' }];
  const box = sandbox({
    'front.yaml': JSON.stringify({ name: 'front', instruction: 'Pass on.', sub_agents }),
  });
  await box.model([]);
  const { output, error } = (await box.muster(['run', './front.yaml', 'Hi', '--json'])).json;
  return { outcome: error ? `Failed: ${error.message}` : output, methods };
}

const message = (text: string) => ({ messageId: 'm', role: 'ROLE_AGENT', parts: [{ text }] });
const task = (state: string, remark?: string, ...parts: object[]) => ({
  id: 't',
  status: { state: `TASK_STATE_${state}`, message: remark && message(remark) },
  artifacts: parts.length > 0 ? [{ artifactId: 'a', parts }] : [],
});
const sent = (...given: Parameters<typeof task>) => ({ result: { task: task(...given) } });
const file = (mediaType: string, filename: string) => ({ raw: btoa('a,b'), mediaType, filename });

test.each<[string, Reply, RegExp, string[]?]>([
  ['a message', { result: { message: message('Hello.') } }, /^Hello\.$/],
  ['an empty message', { result: { message: message('') } }, /^Failed: .*was empty/],
  [
    'parts of every kind',
    sent(
      'COMPLETED',
      '',
      { text: 'Su' },
      { text: 'm:' },
      { data: { n: 3 } },
      file('text/csv', 'x.csv'),
      file('image/png', 'x.png'),
    ),
    /^Sum:\n\{"n":3}\na,b\n\[.*x\.png.*]$/,
  ],
  ['a question', sent('INPUT_REQUIRED', 'Which?', { text: 'A or B' }), /^A or B\n\nWhich\?$/, ['CancelTask']],
  ['a question in an artifact', sent('INPUT_REQUIRED', '', { text: 'Which?' }), /^Which\?$/, ['CancelTask']],
  [
    'a call for credentials',
    sent('AUTH_REQUIRED', 'Log in.'),
    /^Failed: .*credentials\. Log in/,
    ['CancelTask'],
  ],
  ['a rejection', sent('REJECTED', 'Not mine.'), /^Failed: .*rejected the task\. Not mine/],
  ['a failure', sent('FAILED', 'No disk.', { text: 'Half' }), /^Failed: .*failed\. No disk/],
  ['an error', { error: { code: -32_005, message: 'Only pictures.' } }, /^Failed: .*Only pictures/],
])('it answers with %s', async (_, reply, outcome, later = []) => {
  expect(await remote([reply])).toEqual({
    outcome: expect.stringMatching(outcome),
    methods: ['SendMessage', ...later],
  });
});

test('a poll that fails is made again, unless the task is gone', async () => {
  expect(await remote([sent('WORKING'), 502, { result: task('COMPLETED', 'Done.') }])).toEqual({
    outcome: 'Done.',
    methods: ['SendMessage', 'GetTask', 'GetTask'],
  });
  expect(await remote([sent('WORKING'), { error: { code: -32_001, message: 'Purged.' } }])).toEqual({
    outcome: expect.stringContaining('Purged.'),
    methods: ['SendMessage', 'GetTask', 'CancelTask'],
  });
});

test('an agent of version 0.3 is polled in its own words', async () => {
  const legacy = (state: string, artifacts: object[] = []) => ({
    result: { kind: 'task', id: 't', contextId: 'c', status: { state }, artifacts },
  });
  const done = legacy('completed', [{ artifactId: 'a', parts: [{ kind: 'text', text: 'Done.' }] }]);
  expect(await remote([legacy('submitted'), done], { version: '0.3.0' })).toEqual({
    outcome: 'Done.',
    methods: ['message/send', 'tasks/get'],
  });
});

test("the root's card does not stand in for another address", async () => {
  expect(await remote([], { path: '/other' })).toEqual({
    outcome: expect.stringContaining(`/other${CARD}: 404`),
    methods: [],
  });
});
