import { rmSync } from 'node:fs';
import { expect, test, vi, onTestFinished } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import type { SeenRequest } from '../support/scripted-model.ts';
import { AGENT, appIn, PROJECT, say } from './support.ts';

const look = (at: string) => ({ calls: [['look', { at }]] as [string, unknown][] });
const pay = (args: object) => ({ calls: [['pay', args]] as [string, unknown][] });
const DOWN = { status: 400, text: 'Not now.' };
const FINDINGS = {
  json: {
    findings: [{ label: 'A', description: 'B', confidence: 0.9, severity: 'low', signals: ['sig_001'] }],
  },
};
const approve = () => true;

const panel = (settings: string) => ({
  'panel.yaml': `kind: panel\nname: p\nmembers: [./quick.yaml, ./slow.yaml]\n${settings}`,
  'quick.yaml': 'name: quick\ninstruction: Quick.',
  'slow.yaml': 'name: slow\ninstruction: Slow.',
});

async function firstAttempt(box: ReturnType<typeof sandbox>, agent: string, options = {}) {
  const app = appIn(box);
  return { app, first: await app.run(await app.plan(agent), say('Go'), { id: 'r', ...options }) };
}

test('the call that failed is made again, and those before it are reused and counted once', async () => {
  const box = sandbox(PROJECT);
  await box.model([{ ...look('sky'), usage: [10, 1] }, DOWN, { text: 'Blue.', usage: [20, 2] }]);
  const { app } = await firstAttempt(box, './a.yaml');
  expect((await app.replay('r')).error?.message).toContain('Not now.');

  const heard: string[] = [];
  const resumed = await app.resume('r', { onEvent: ({ type }) => heard.push(type) });
  expect(resumed).toMatchObject({ output: 'Blue.', usage: { input_tokens: 30, output_tokens: 3 } });
  expect(heard).not.toContain('tool_started');
  expect(await app.replay('r')).toEqual(resumed);
  expect(box.read('looked.txt')).toBe('x');
});

test('an answer that was cut short is asked for again', async () => {
  const box = sandbox(PROJECT);
  await box.model([look('sky'), { text: 'Bl', finish: 'length' }, 'Blue.']);
  const { app, first } = await firstAttempt(box, './a.yaml');
  expect([first.error?.code, (await app.resume('r')).output]).toEqual(['truncated_answer', 'Blue.']);
});

test.each([
  ['its own', './a.yaml', 'steps: 2'],
  ["a step's", './line.yaml', 'steps: 2'],
  ['a token', './a.yaml', 'tokens: 20'],
])('each resume after %s limit gets a fresh allowance', async (_, agent, limit) => {
  const box = sandbox({
    ...PROJECT,
    'a.yaml': `${AGENT}limits: { ${limit} }`,
    'line.yaml': 'kind: sequence\nname: line\nsteps: [./a.yaml]',
  });
  const model = await box.model([
    ...['1', '2', '3', '4'].map((at) => ({ ...look(at), usage: [9, 1] as [number, number] })),
    'Done.',
  ]);
  const { app, first } = await firstAttempt(box, agent);

  expect([first.error?.code, model.requests.length]).toEqual(['limit_reached', 2]);
  expect([(await app.resume('r')).error?.code, model.requests.length]).toEqual(['limit_reached', 4]);
  expect((await app.resume('r')).output).toBe('Done.');
  expect((await app.replay('r')).output).toBe('Done.');
});

test('a run that ran out of time gets further, and one that only paused earns no steps', async () => {
  const box = sandbox({
    ...PROJECT,
    'a.yaml': `${AGENT}limits: { seconds: 1 }`,
    'b.yaml': `${AGENT}limits: { steps: 1 }`,
  });
  await box.model([{ hang: true }, 'Done.', pay({})]);
  const { app, first } = await firstAttempt(box, './a.yaml');
  expect([first.error?.code, (await app.replay('r')).error?.code]).toEqual([
    'limit_reached',
    'limit_reached',
  ]);
  expect((await app.resume('r')).output).toBe('Done.');

  const paused = await app.run(await app.plan('./b.yaml'), say('Go'));
  expect((await app.resume(paused.run_id, { approve })).error?.code).toBe('limit_reached');
});

test('a refusal and an overfull context are met again as they were, on the next day too', async () => {
  const box = sandbox({ ...PROJECT, 'a.yaml': `${AGENT}add_date: true` });
  const tooLong = { status: 400, text: "This model's maximum context length is 100 tokens." };
  await box.model([pay({ sum: 1 }), look('x'.repeat(2000)), tooLong, look('sky'), DOWN, 'Done.']);
  const { app } = await firstAttempt(box, './a.yaml', { approve: () => false });
  const now = Date.now.bind(Date);
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 86_400_000);
  onTestFinished(() => clock.mockRestore());

  const resumed = await app.resume('r', { approve });
  expect(resumed).toMatchObject({ output: 'Done.', warnings: [expect.stringContaining('outgrew')] });
  expect(await app.replay('r')).toEqual(resumed);
  expect(() => box.read('paid.txt')).toThrow('ENOENT');
});

test("a member's timeout stands when the run went on from it", async () => {
  const box = sandbox({
    ...PROJECT,
    ...panel('timeout_seconds: 1'),
    'line.yaml': 'kind: sequence\nname: line\nsteps: [./panel.yaml, ./a.yaml]',
  });
  const member = ({ system }: SeenRequest) => (system.startsWith('Slow') ? { hang: true } : FINDINGS);
  await box.model([member, member, DOWN, 'Done.']);
  const { app } = await firstAttempt(box, './line.yaml');

  expect((await app.resume('r')).output).toBe('Done.');
  expect(await app.replay('r')).toMatchObject({ status: 'completed', output: 'Done.' });
});

test('a panel that missed its quorum asks only the member that failed, and replays to the same output', async () => {
  const box = sandbox(panel('quorum: 2'));
  const member = ({ system }: SeenRequest) => (system.startsWith('Slow') ? DOWN : FINDINGS);
  const model = await box.model([member, member, FINDINGS]);
  const { app, first } = await firstAttempt(box, './panel.yaml');
  expect(await app.replay('r')).toEqual(first);

  const resumed = await app.resume('r');
  expect([resumed.status, model.requests[2]?.system.slice(0, 4)]).toEqual(['completed', 'Slow']);
  expect(await app.replay('r')).toEqual(resumed);
});

test('a changed instruction is a new question, and still no effect is repeated unasked', async () => {
  const box = sandbox(PROJECT);
  await box.model([pay({ sum: 1 }), DOWN, look('first'), pay({ sum: 1 }), 'Done.']);
  const { app } = await firstAttempt(box, './a.yaml', { approve });
  box.write({ 'a.yaml': AGENT.replace('Help.', 'Look first.') });

  for (const _attempt of [1, 2]) {
    expect((await app.resume('r', { approve })).error?.message).toContain('may have had its effect');
  }
  expect((await app.resume('r', { inDoubt: () => 'skip' })).output).toBe('Done.');
  expect((await app.replay('r')).output).toBe('Done.');
  expect(box.read('paid.txt')).toBe('{"sum":1}\n');
});

test('a tool that the file runs by itself, and whose failure ended the run, is called again', async () => {
  const box = sandbox({
    'a.yaml': 'name: a\ninstruction: Help.\nprefetch: [notes]',
    'tool_library.yaml':
      'tools: { notes: { description: Reads., module: ./notes.mjs, read_only: true, parameters: { type: object } } }',
    'notes.mjs': `import { readFileSync } from 'node:fs';
      export default () => readFileSync(new URL('notes.txt', import.meta.url), 'utf8');`,
  });
  await box.model([({ last }) => last]);
  const { app, first } = await firstAttempt(box, './a.yaml');
  expect(first.error?.code).toBe('tool_failed');

  box.write({ 'notes.txt': 'Blue.' });
  const resumed = await app.resume('r');
  expect(resumed.output).toContain('Blue.');
  expect(await app.replay('r')).toEqual(resumed);
});

test('a run whose file is gone goes on from its stored plan', async () => {
  const box = sandbox(PROJECT);
  await box.model([look('sky'), DOWN, 'Blue.']);
  const { app } = await firstAttempt(box, './a.yaml');
  rmSync(box.path('a.yaml'));
  expect((await app.resume('r')).output).toBe('Blue.');
});

test('an answer that held a secret is reused, and a tool is never given the gap in its place', async () => {
  const key = `sk-${'k'.repeat(30)}`;
  const box = sandbox(PROJECT);
  const model = await box.model([look(key), pay({ key }), 'Could not.']);
  const { app } = await firstAttempt(box, './a.yaml');

  expect((await app.resume('r', { approve })).output).toBe('Could not.');
  expect(model.requests[2]?.last).toContain('held a secret');
  expect(() => box.read('paid.txt')).toThrow('ENOENT');
});

test('the start of an effect is stored where an earlier attempt made another call', async () => {
  const box = sandbox(PROJECT);
  await box.model([pay({ sum: 1 }), DOWN, pay({ sum: 2 }), 'Done.']);
  const { app } = await firstAttempt(box, './a.yaml', { approve });
  box.write({ 'a.yaml': AGENT.replace('Help.', 'Pay more.') });
  await app.resume('r');
  await app.resume('r', { approve });

  const starts = (await app.history.events('r')).flatMap(({ event }) =>
    event.type === 'tool_started' ? event.args : [],
  );
  expect(starts).toEqual([{ sum: 1 }, { sum: 2 }]);
});

test('to resume a failed turn leaves the turns after it as they were', async () => {
  const box = sandbox(PROJECT);
  await box.model(['One.', DOWN, 'Three.', 'Two.']);
  const { app, first } = await firstAttempt(box, './a.yaml');
  const plan = await app.plan('./a.yaml');
  const failed = await app.run(plan, say('2'), { history: first.messages });
  const third = await app.run(plan, say('3'), { history: failed.messages });

  expect((await app.resume(failed.run_id)).messages).toHaveLength(4);
  expect(await app.replay(third.run_id)).toEqual(third);
});
