import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withRegistry } from '../resolver/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { AGENTS, served, serveIn } from './support.ts';

const KEY = 'a-key-that-was-typed-in';
const MARK = /\[redacted:\w+\]/;
const KEYED = `name: keyed\ninstruction: Help.\nmodel:\n  provider: openai\n  name: x\n  api_key: ${KEY}\n`;
/** What any caller may do, and what 0.1.0 let a caller behind a proxy do. */
const NO_CHANGE =
  /^\/api\/(info|attention|approvals|search|generate|install|update|agents(\/\{name\})?|runs(?!.*correct).*)$/;

test.each<[string, string[], Record<string, string>]>([
  ['with named agents', ['echo'], {}],
  ['under another host name with no token', ['--allow-host', 'muster.example.com'], {}],
  ['through a proxy with no token', [], { 'x-forwarded-for': '192.0.2.1' }],
])('every route that changes something is off %s', async (_, args, headers) => {
  const { get, post } = await served([], args);
  const routes = Object.entries<object>((await get('/openapi.json')).json.paths)
    .filter(([path]) => path.startsWith('/api/') && !NO_CHANGE.test(path))
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method, path.replace(/\{\w+\}/, 'echo')]),
    );
  expect(routes.length).toBeGreaterThan(15);
  for (const [method, path] of routes)
    expect([path, (await (method === 'get' ? get(path, headers) : post(path, {}, headers))).status]).toEqual([
      path,
      403,
    ]);
  expect((await get('/api/info', headers)).json.can_change).toBe(false);
});

test('with a token, changes are on behind a proxy, and only for who has it', async () => {
  const { get } = await served([], ['--allow-host', 'muster.example.com'], {
    MUSTER_TOKEN: 'a-token-for-this-test',
  });
  const forwarded = { 'x-forwarded-for': '192.0.2.1' };
  expect((await get('/api/tools', forwarded)).status).toBe(401);
  expect(
    (await get('/api/tools', { ...forwarded, authorization: 'Bearer a-token-for-this-test' })).status,
  ).toBe(200);
});

test('an editor never sees a secret, never loses it, and cannot add one', async () => {
  const { box, get, post } = await served(
    [],
    [],
    {},
    { 'agents/keyed.yaml': KEYED.replaceAll('\n', '\r\n') },
  );
  const read = async () => (await get('/api/agents/keyed/source')).json.files[0];
  const save = async (from: string, to: string) => {
    const source = await read();
    return (await post('/api/agents/keyed/source', { ...source, text: source.text.replace(from, to) })).json;
  };
  const [mark] = MARK.exec((await read()).text)!;
  expect((await read()).text).toBe(KEYED.replace(KEY, mark));
  expect((await save('Help.', 'Help more.')).version).toBe((await read()).version);
  const saved = KEYED.replace('Help.', 'Help more.').replaceAll('\n', '\r\n');
  expect(box.read('agents/keyed.yaml')).toBe(saved);

  for (const line of ['[redacted]', '[redacted:000000]', `${mark}-more`, 'another-key-typed-in'])
    expect(await save(mark, line)).toEqual({
      diagnostics: [expect.objectContaining({ line: 6, severity: 'error' })],
    });
  expect(box.read('agents/keyed.yaml')).toBe(saved);
  await save(mark, '${MY_KEY}');
  expect(box.read('agents/keyed.yaml')).toContain('api_key: ${MY_KEY}');

  box.write({ 'agents/keyed.yaml': `${KEYED}  broken: [` });
  expect((await get('/api/agents/keyed/source')).text).not.toContain(KEY);
});

async function editor(text: string) {
  const { box, get, post } = await served([], [], {}, { 'agents/keyed.yaml': text });
  const [source] = (await get('/api/agents/keyed/source')).json.files;
  const save = async (edited: string) =>
    (await post('/api/agents/keyed/source', { ...source, text: edited })).json;
  return { shown: source.text as string, save, onDisk: () => box.read('agents/keyed.yaml') };
}

test('each secret stays with its own server, and cannot be moved into the open', async () => {
  const server = (name: string) =>
    `  ${name}:\n    url: https://${name}.example.com\n    headers:\n      X-Api-Key: key-of-${name}\n`;
  const start = 'name: keyed\ninstruction: Help.\nmcp_servers:\n';
  const { shown, save, onDisk } = await editor(start + server('alpha') + server('beta'));
  expect(await save(shown.replace('Help.', `Say ${MARK.exec(shown)![0]}`))).toEqual({
    diagnostics: [expect.objectContaining({ line: 2, severity: 'error' })],
  });
  await save(shown.replace(/ {2}alpha:[^]*(?= {2}beta:)/, ''));
  expect(onDisk()).toBe(start + server('beta'));
});

test.each([
  'model:\n  provider: openai\n  name: x\n  api_key:\n    # Ours\n    hunter-1x\n',
  'model:\n  provider: openai\n  name: x\n  api_key: >-\n    hunter-1x\n    hunter-2x\n',
  'model: { provider: openai, api_key: "hunter-1x", name: x }\n',
  '#  api_key: hunter1234x\n',
  'mcp_servers:\n  crm:\n    command: crm\n    args:\n      - --token\n      - hunter-1x\n',
])('the secret in %j is hidden and kept, in a sound file and in a broken one', async (part) => {
  const sound = `name: keyed\ninstruction: |\n  Key: points go first.\n${part}`;
  for (const text of [sound, `${sound}broken: [`]) {
    const { shown, save, onDisk } = await editor(text);
    expect(shown).not.toContain('hunter');
    if (text === sound)
      expect(shown.replace(/\[redacted:\w+\]/g, 'X')).toBe(sound.replace(/"?hunter[\w-]+"?/g, 'X'));
    await save(shown.replace('broken: [', ''));
    expect(onDisk()).toBe(sound);
  }
});

test("a router's examples can be edited, so that a sub-agent which they name can go", async () => {
  const { get, post } = await served(
    [],
    [],
    {},
    {
      'agents/desk/agent.yaml':
        'name: desk\ninstruction: Route.\nexamples: ./examples.csv\nsub_agents: [{ name: echo }, { name: writer }]\n',
      'agents/desk/examples.csv': 'text,label\nHello,echo\nWrite,writer\n',
    },
  );
  const [main, examples] = (await get('/api/agents/desk/source')).json.files;
  const save = async (source, cut: string) =>
    (await post('/api/agents/desk/source', { ...source, text: source.text.replace(cut, '') })).json.version;
  expect(await save(main, ', { name: writer }')).toBeUndefined();
  await save(examples, 'Write,writer\n');
  expect(await save(main, ', { name: writer }')).toBeDefined();
});

test('a replacement that would break its users is refused, and one that is made can be swapped back', async () => {
  const box = sandbox({
    'agents/old.yaml': 'name: old\ninstruction: Old.\n',
    'agents/wrap.yaml': 'name: wrap\ninstruction: Ask.\nsub_agents: [{ name: old, agent: ./old.yaml }]\n',
    'agents/folder/agent.yaml': 'name: folder\ninstruction: New.\n',
    'agents/file.yaml': 'name: file\ninstruction: New.\n',
  });
  const rename = (name: string, to = 'old') => box.muster(['agents', 'rename', name, to, '--replace']);
  expect((await rename('wrap')).stderr).toContain('it would call itself');
  expect((await rename('folder')).stderr).toMatch(/wrap uses agents.old\.yaml, which would be gone/);
  expect((await rename('file', 'tool_library')).stderr).toContain('never taken for an agent');
  await rename('file');
  for (const instruction of ['Old.', 'New.']) {
    await box.muster(['agents', 'restore', 'old', '--replace']);
    expect(box.read('agents/old.yaml')).toContain(instruction);
  }
});

test('the preview of an update shows no secret', async () => {
  const box = await withRegistry();
  const keyed = (key: string) => KEYED.replace('keyed', 'ledger').replace(KEY, key);
  await box.release('ledger', '1.0.0', { 'part.yaml': keyed('${ONE}') });
  await box.install('ledger');
  box.edit('ledger/part.yaml', '${ONE}', 'hunter1234x');
  await box.release('ledger', '1.1.0', { 'part.yaml': keyed('${TWO}').replace('name: x', 'name: y') });
  const { stdout } = await box.muster(['update', '--dry-run']);
  expect(stdout).toMatch(/api_key: \[redacted\][^]*yours \(model\.api_key\)\n\[redacted\]\n=+\n.*TWO/);
  expect(stdout).not.toContain('hunter');
});

test('a corrected binding drops the parameter that its slip had added', async () => {
  const { post } = await served(
    [],
    [],
    {},
    { 'tool_library.yaml': 'tools:\n  trace: { description: Traces., status: needs_review }\n' },
  );
  await post('/api/tools/trace/review', { command: 'node trace.js {di} {day}' });
  const { parameters } = (await post('/api/tools/trace/review', { command: 'node trace.js {id} {day}' })).json
    .tool;
  expect([Object.keys(parameters.properties), parameters.required]).toEqual([
    ['day', 'id'],
    ['day', 'id'],
  ]);
});

test("only an agent's own files are saved, only in their version, and a draft installs nothing", async () => {
  const box = await withRegistry({ ...AGENTS, 'notes.yaml': 'name: notes\ninstruction: Mine.\n' });
  await box.release('ledger', '1.0.0');
  const { get, post } = await serveIn(box);
  const [source] = (await get('/api/agents/echo/source')).json.files;
  const save = (changes: object) => post('/api/agents/echo/source', { ...source, ...changes });
  for (const name of ['../notes.yaml', 'writer.yaml', box.path('agents/echo.yaml'), 'new.yaml'])
    expect([name, (await save({ name })).status]).toEqual([name, 400]);
  expect((await get('/api/agents/..%2Fnotes.yaml/source')).status).toBe(404);

  const draft = await save({ text: `${source.text}sub_agents: [{ name: ledger }]\n`, dry_run: true });
  expect(draft.json.diagnostics).toMatchObject([{ file: 'echo.yaml', line: 4, severity: 'error' }]);
  expect(existsSync(box.installed('ledger'))).toBe(false);

  const both = await Promise.all(
    ['One.', 'Two.'].map((text) => save({ text: source.text.replace('Repeat.', text) })),
  );
  expect(both.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409]);
});

test('a rename follows every kind of reference, and leaves alone what only has the same name', async () => {
  const box = sandbox({
    'agents/old/agent.yaml':
      '# Ours\nname: old\ninstruction: Help.\nsub_agents: [{ name: part, agent: ./part.yaml }]\n',
    'agents/old/part.yaml': 'name: part\ninstruction: Help.\n',
    'agents/child.yaml': 'name: child\nextends: old\n',
    'agents/jury/agent.yaml':
      'kind: panel\nname: jury\nmembers: [old, { name: second, agent: ../old/part.yaml }]\nsynthesiser: old\n',
    'agents/inner.yaml':
      'kind: sequence\nname: inner\nsteps: [old]\nagents: [{ name: old, instruction: Mine. }]\n',
  });
  const inner = box.read('agents/inner.yaml');
  for (const name of ['../out', 'default-agent', 'child'])
    expect((await box.muster(['agents', 'rename', 'old', name])).code).toBe(2);
  expect((await box.muster(['agents', 'rename', 'old', 'new', '--json'])).json.files).toHaveLength(2);
  expect(box.read('agents/new/agent.yaml')).toMatch(/^# Ours\nname: new\n/);
  expect(parse(box.read('agents/jury/agent.yaml'))).toMatchObject({
    members: ['new', { agent: '../new/part.yaml' }],
    synthesiser: 'new',
  });
  expect(box.read('agents/inner.yaml')).toBe(inner);
  expect((await box.muster(['validate', 'child', 'jury', 'inner', 'new'])).code).toBe(0);
});

test('an installed agent comes back with its edits and its pin, and never over another', async () => {
  const box = await withRegistry(AGENTS);
  await box.release('ledger', '1.0.0');
  await box.install('ledger@1.0.0');
  box.edit('ledger/agent.yaml', 'Rules', 'My rules');
  const lock = box.read('muster.lock');
  const { get, post } = await serveIn(box);
  const { id } = (await post('/api/agents/ledger/remove')).json;
  expect([(await get('/api/agents/ledger')).status, readdirSync(join(box.home, 'removed'))]).toEqual([
    404,
    [id],
  ]);
  await post(`/api/removed/${id}/restore`);
  expect([readFileSync(box.installed('ledger/agent.yaml'), 'utf8'), box.read('muster.lock')]).toEqual([
    expect.stringContaining('My rules'),
    lock,
  ]);

  await box.muster(['agents', 'remove', 'echo']);
  box.write({ 'agents/echo/agent.yaml': 'name: echo\ninstruction: New.\n' });
  expect((await post('/api/removed/echo/restore')).status).toBe(409);
  expect((await get('/api/removed')).json).toMatchObject([{ name: 'echo' }]);
  expect((await post('/api/agents/default-agent/remove')).status).toBe(400);
});

test('an update takes only the content that was shown, and says when edits leave it unable to run', async () => {
  const box = await withRegistry();
  await box.release('ledger', '1.0.0', { 'part.yaml': 'name: part\ninstruction: Help.\n' });
  await box.install('ledger');
  box.edit('ledger/agent.yaml', 'name:', 'sub_agents: [{ name: part, agent: ./part.yaml }]\nname:');
  for (const version of ['1.1.0', '1.2.0']) await box.release('ledger', version);
  const { post } = await serveIn(box);
  const update = async (more: object) =>
    (await post('/api/update', { name: 'ledger', ...more })).json.agents[0];
  const { hash } = await update({ dry_run: true });
  expect(await update({ to: '1.1.0', hash })).toMatchObject({
    status: 'failed',
    error: { code: 'integrity_failed' },
  });
  expect(await update({ to: '1.2.0', hash })).toMatchObject({
    status: 'updated',
    error: { code: 'merge_conflict' },
  });
  await box.muster(['rollback', 'ledger']);
  expect((await box.muster(['update', 'ledger', '--to', '1.1.0', '--json'])).json.agents[0].to).toBe('1.1.0');
});

test('tools are added from a document, and one is used for a flagged tool', async () => {
  const paths = {
    '/orders/{id}': {
      get: {
        operationId: 'getOrder',
        summary: 'Gets one',
        parameters: [{ name: 'id', in: 'path', required: true }],
      },
    },
  };
  const { get, post } = await served(
    [],
    [],
    {},
    {
      'api.json': JSON.stringify({ openapi: '3.0.0', servers: [{ url: 'https://shop.example.com' }], paths }),
      'tool_library.yaml':
        'tools:\n  trace_parcel: { description: Traces a parcel., status: needs_review }\n',
    },
  );
  const review = (body: object) => post('/api/tools/trace_parcel/review', body);
  const [other] = (await post('/api/tools', { from: 'api.json' })).json.added;
  expect((await review({ use: other, command: 'node x.js' })).status).toBe(400);
  expect(
    (await review({ http: 'https://x.example.com', header: ['Authorization: Bearer typed-in-secret'] }))
      .status,
  ).toBe(400);
  expect((await review({ approve: true })).status).toBe(400);
  expect((await review({ use: other })).json.tool).toMatchObject({
    ready: true,
    runs: expect.stringMatching(/^GET .*shop\.example\.com.*\/orders\/\{id\}$/),
  });
  expect((await get('/api/tools')).json).toEqual([]);
});
