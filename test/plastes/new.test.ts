import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { CLI } from '../support/cli.ts';
import { sandbox } from '../support/sandbox.ts';
import { answering, BELL_REQUEST, BELL_RINGER, NOTE_TAKER, NOTES_REQUEST, questionOf } from './answers.ts';
import { ROUTER, ROUTER_REQUEST, TONE_REQUEST, TONE_ROUTER } from './answers.ts';

test('a literal request becomes a router with one question, and a ticket reaches its sub-agent', async () => {
  const box = sandbox();
  const model = await box.model(answering(ROUTER, ['Refunded.']));
  const { code, json } = await box.muster([
    'new',
    ROUTER_REQUEST,
    '--try',
    'Subject: Billing error',
    '--json',
  ]);

  expect(code).toBe(0);
  expect(json).toMatchObject({
    status: 'created',
    analysed_by: 'openai/scripted',
    name: 'support-ticket-router',
    files: ['agent', 'billing_agent', 'general_support_agent'].map((file) =>
      box.path(`agents/support-ticket-router/${file}.yaml`),
    ),
    tools: [],
    tests: [{ status: 'passed' }, { status: 'passed' }, { status: 'passed' }],
    usage: { input_tokens: Math.ceil(JSON.stringify(model.requests[0].body).length / 4), output_tokens: 5 },
    run: { delegated_to: ['billing-agent'], output: 'Refunded.' },
  });
  expect(model.requests.map(questionOf)).toEqual(['MESSAGES', undefined]);
  expect(parse(box.read(json.files[0])).sub_agents).toMatchObject([
    { name: 'billing-agent', when: { field: 'subject', contains: 'Billing' } },
    { name: 'general-support-agent', when: 'otherwise' },
  ]);
  expect(parse(box.read(json.files[1])).metadata.created_by).toBe('plastes');
  expect((await box.muster(['validate', ...json.files])).code).toBe(0);
});

test('where no rule can decide, the model delegates', async () => {
  const box = sandbox();
  const model = await box.model(
    answering(TONE_ROUTER, [
      { calls: [['delegate_to_escalations-agent', { task: 'Calm them.' }]] },
      'So sorry.',
      'Escalations says: so sorry.',
    ]),
  );
  await box.muster(['new', TONE_REQUEST, '--no-test']);
  const { json } = await box.muster(['run', 'tone-router', 'I am furious', '--json']);

  expect(json).toMatchObject({ status: 'completed', delegated_to: ['escalations-agent'] });
  expect(model.requests.at(-3)!.system).toContain('1. Pass angry messages to Escalations');
  expect(model.requests.at(-2)!.system).toContain('You are the escalations agent.');
});

test('a doubt of the reader is a warning, and a routine assumption is not', async () => {
  const box = sandbox();
  const request = 'Orders over 500 go to Alpha, and kites go to Beta.';
  const { stderr, json } = await box.muster([
    'new',
    request,
    '--model',
    'local/light',
    '--dry-run',
    '--json',
  ]);
  const assumptions = [expect.stringContaining('cannot compare'), expect.stringContaining('names nobody')];
  expect(json).toMatchObject({ analysis: { assumptions } });
  expect(stderr).toContain('cannot compare');
  expect(stderr).not.toContain('names nobody');
});

test('with no model and no hub, the reader writes the router and tries it', async () => {
  const box = sandbox();
  const { code, json } = await box.muster(['new', ROUTER_REQUEST, '--model', 'local/light', '--json']);
  expect(code).toBe(0);
  expect(json).toMatchObject({
    analysed_by: 'reader',
    tests: [{ status: 'passed' }, { status: 'passed' }, { status: 'passed' }],
  });
});

test('the reader gives an agent with one job a case', async () => {
  const box = sandbox();
  const request = 'Summarise each email in three bullet points';
  const { json } = await box.muster(['new', request, '--model', 'local/light', '--json']);
  // No model can be had here, which says nothing against the agent.
  expect(json).toMatchObject({ status: 'created', tests: [{ status: 'not_run' }] });
  expect(parse(box.read(json.files[0])).tests).toHaveLength(1);
});

test('an unclear request gets a question and no file, and --answer reaches the model', async () => {
  const box = sandbox();
  const CLARIFY = 'Which job?\n- Notes\n- Mail';
  const model = await box.model(answering({ ...NOTE_TAKER, WORK: 'not stated', CLARIFY }));

  const asked = await box.muster(['new', 'Make me an agent']);
  expect(asked.code).toBe(4);
  expect(asked.stdout).toContain('1. Which job?\n   - Notes\n   - Mail\n');
  expect(asked.stderr).toContain('--answer');
  expect(readdirSync(box.dir)).toEqual([]);

  await box.muster(['new', 'Make me an agent', '--answer', NOTES_REQUEST, '--no-test']);
  expect(model.requests.at(-1)!.last).toContain(NOTES_REQUEST);
  expect(parse(box.read('agents/note-taker/agent.yaml')).metadata.answers).toEqual([NOTES_REQUEST]);
});

test.runIf(process.platform !== 'win32')('the printed next step works as printed', async () => {
  const box = sandbox();
  const input = `It's "$5" for \`tea\`!`;
  const model = await box.model(answering({ ...NOTE_TAKER, INPUT: input }, ['Noted.']));
  const env = { MUSTER_INVOKED_AS: `"${process.execPath}" "${CLI}"` };
  const { stdout } = await box.muster(['new', NOTES_REQUEST, '--no-test'], { env });

  const command = stdout.trimEnd().split('\n').at(-1)!;
  const options = { cwd: box.dir, env: { ...process.env, ...box.env } };
  const ran = await promisify(execFile)('sh', ['-c', `${command} </dev/null`], options);
  expect(ran.stdout).toBe('Noted.\n');
  expect(model.requests.at(-1)!.last).toBe(input);
});

test('a dry run prints the files and writes nothing', async () => {
  const box = sandbox();
  await box.model(answering(BELL_RINGER));
  const { code, stdout } = await box.muster(['new', BELL_REQUEST, '--dry-run']);
  expect(code).toBe(0);
  expect(stdout).toContain('name: note-taker');
  expect(readdirSync(box.dir)).toEqual([]);
});

test.each([
  [[' '], 'usage'],
  [['x'.repeat(20_001)], 'too_large'],
  [['Take notes', '--dry-run', '--try', 'x'], 'usage'],
])('bad input %# is refused before any model is asked', async (args, code) => {
  const box = sandbox();
  await box.model([]);
  const result = await box.muster(['new', ...args, '--json']);
  expect(result.code).toBe(2);
  expect(result.json).toMatchObject({ status: 'failed', error: { code } });
});
