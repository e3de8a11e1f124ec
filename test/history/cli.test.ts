import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { AGENT, appIn, PROJECT, say, storeBytes } from './support.ts';

const until = (holds: () => boolean) => vi.waitUntil(holds, { timeout: 20_000, interval: 10 });

test('runs lists, and show draws the tree with tokens and cost', async () => {
  const box = sandbox({
    ...PROJECT,
    'boss.yaml': 'name: boss\ninstruction: Lead.\nsub_agents: [{ name: a, agent: ./a.yaml }]',
  });
  box.write({ [join(box.home, 'settings.yaml')]: 'prices: { openai/scripted: { input: 2, output: 10 } }' });
  const usage: [number, number] = [1000, 100];
  await box.model([
    { calls: [['delegate_to_a', { task: 'Look.' }]], usage },
    { calls: [['look', { at: 'sky' }]], usage },
    { text: 'Blue.', usage },
    { text: 'It is blue.', usage },
  ]);
  const { run_id } = (await box.muster(['run', './boss.yaml', 'Colour?', '--json'])).json;

  expect((await box.muster(['runs', '--json'])).json).toMatchObject([
    { run_id, agent: 'boss', status: 'completed' },
  ]);
  const shown = (await box.muster(['runs', 'show', run_id.slice(0, 6)])).stdout;
  expect(
    shown
      .replace(/ +[\d.]+ m?s\b/g, '')
      .replace(/(?<=\w) {2,}/g, ' ')
      .split('\n\n')
      .slice(1),
  ).toEqual([
    expect.stringContaining(
      [
        'boss 4,000 in, 400 out 0.0120',
        '├─ openai/scripted 1,000 in, 100 out 0.003000',
        '├─ a 2,000 in, 200 out 0.006000',
        '│  ├─ openai/scripted 1,000 in, 100 out 0.003000',
        '│  ├─ look {"at":"sky"}',
        '│  └─ openai/scripted 1,000 in, 100 out 0.003000',
        '└─ openai/scripted',
      ].join('\n'),
    ),
    'It is blue.\n',
  ]);
  const replayed = await box.muster(['runs', 'replay', 'last'], {
    env: { OPENAI_API_KEY: '', MUSTER_MODEL: '' },
  });
  expect([replayed.code, replayed.stdout, box.read('looked.txt')]).toEqual([0, 'It is blue.\n', 'x']);
  expect(await box.muster(['runs', 'show', 'nope', '--json'])).toMatchObject({
    code: 2,
    json: { error: { code: 'run_not_found' } },
  });
});

test.each([
  ['--skip', 1],
  ['--redo', 2],
])('a tool that was killed half way waits for %s, which --yes does not give', async (flag, times) => {
  const box = sandbox({ ...PROJECT, hang: '' });
  await box.model([{ calls: [['pay', {}]] }, 'Done.']);
  const app = appIn(box);
  const { history } = app;
  const run = box.muster(['run', './a.yaml', 'Pay', '--yes']);
  await until(() => existsSync(box.path('paid.txt')));
  const [{ run_id, status }] = await history.list();
  expect(status).toBe('running');
  await expect(app.resume(run_id)).rejects.toThrow('still running');
  expect(await history.prune({})).toBe(0);

  run.child.kill('SIGKILL');
  await run;
  rmSync(box.path('hang'));
  expect(await history.get(run_id)).toMatchObject({ status: 'interrupted' });
  const refused = await box.muster(['runs', 'resume', run_id, '--yes']);
  expect([refused.code, refused.stderr]).toEqual([4, expect.stringContaining(`resume ${run_id} ${flag}`)]);
  expect(await box.muster(['runs', 'resume', run_id, flag])).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(box.read('paid.txt')).toBe('{}\n'.repeat(times));
});

test('after Ctrl-C, the printed command goes on in the folder and with the model of the run', async () => {
  const box = sandbox({ 'a.yaml': 'name: a\ninstruction: Help.\ntools: [read_file]', 'note.txt': 'Here.' });
  const model = await box.model([
    { hang: true },
    { calls: [['read_file', { path: 'note.txt' }]] },
    ({ last }) => last,
  ]);
  const run = box.muster(['run', './a.yaml', 'Read', '--model', 'openai/other']);
  await until(() => model.requests.length > 0);
  run.child.kill('SIGINT');
  const { code, stderr } = await run;
  expect([code, (await appIn(box).history.list())[0]?.status]).toEqual([130, 'cancelled']);

  const elsewhere = join(box.home, 'elsewhere');
  mkdirSync(elsewhere);
  const command = /`muster (runs resume \S+)`/.exec(stderr)?.[1].split(' ') ?? [];
  expect((await box.muster(command, { cwd: elsewhere })).stdout).toContain('Here.');
  expect(model.requests.at(-1)?.body.model).toBe('other');
});

test('a conversation is continued by agent or by id, and pruning leaves none of its text', async () => {
  const box = sandbox(PROJECT);
  const model = await box.model(['One.', 'Two.', 'Three.']);
  const app = appIn(box);
  await app.run(await app.plan('./a.yaml'), say('first-words'));
  await box.muster(['run', './a.yaml', '--continue', 'second']);
  await box.muster(['runs', 'continue', 'last', 'third']);
  expect(
    model.requests[2]?.body.messages.slice(1).map(({ content }: { content: string }) => content),
  ).toEqual(['first-words', 'One.', 'second', 'Two.', 'third']);

  expect((await box.muster(['runs', 'prune'])).code).toBe(2);
  expect(await app.history.prune({ before: Date.now() - 3_600_000 })).toBe(0);
  expect((await box.muster(['runs', 'prune', '--all'])).stdout).toBe('Removed 3 runs.\n');
  expect(storeBytes(box)).not.toContain('first-words');
});

test('no secret reaches the store, wherever it was written and however it was streamed', async () => {
  const secrets = {
    named: 'named-"secret"-1',
    placed: 'placed-secret-2',
    key: 'literal-secret-3',
    header: 'header-secret-4',
    query: 'query-secret-5',
    flag: 'flag-secret-6',
    fallback: 'fallback-secret-7',
    shape: `ghp_${'a1'.repeat(18)}`,
  };
  const box = sandbox({
    ...PROJECT,
    'a.yaml': `${AGENT.replace('pay', 'crm, cli')}model: { name: openai/scripted, api_key: ${secrets.key} }`,
    'tool_library.yaml': `${PROJECT['tool_library.yaml']}
  crm:
    description: Asks.
    http:
      url: "http://127.0.0.1/?token=${secrets.query}"
      headers: { X-Tenant: "\${PLAIN}", X-Other: "\${UNSET:-${secrets.fallback}}", Authorization: Bearer ${secrets.header}, X-Pin: zq7x }
  cli: { description: Runs., command: [node, --password, ${secrets.flag}] }`,
  });
  Object.assign(box.env, { MY_TOKEN: secrets.named, PLAIN: secrets.placed });
  const all = Object.values(secrets).join(' ');
  await box.model([{ calls: [['look', { at: all, [secrets.shape]: 1 }]] }, all]);
  const run = await box.muster(['run', './a.yaml', all, '--stream']);

  expect(run.stdout).toContain(all);
  expect(storeBytes(box)).toContain('saw [redacted]');
  expect(storeBytes(box).match(/secret\W*-\d|a1a1a1|zq7x/g)).toBeNull();
  expect((await box.muster(['runs', 'replay', 'last'])).code).toBe(0);
});

test('a secret that only its name gives away is sent to the model and not stored, and the run replays', async () => {
  const box = sandbox({ ...PROJECT, 'a.yaml': AGENT, 'app.yaml': 'db:\n  password: filed-Zq7\n' });
  const model = await box.model([
    { calls: [['look', { at: 'token=passed-Zq7', apiKey: "it's Zq7" }]] },
    'Set {"secret": "said-Zq7"}',
  ]);
  await box.muster(['run', './a.yaml', '-f', 'app.yaml'], { input: 'user=ann password=piped-Zq7 port=1' });

  expect(model.requests[0].last).toContain('password=piped-Zq7');
  expect(storeBytes(box)).toContain('user=ann password=[redacted] port=1');
  expect(storeBytes(box).match(/.{0,30}Zq7/g)).toBeNull();
  expect(await box.muster(['runs', 'replay', 'last'])).toMatchObject({ code: 0 });
});
