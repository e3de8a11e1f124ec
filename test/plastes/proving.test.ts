import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox } from '../support/sandbox.ts';
import type { ScriptedReply, SeenRequest } from '../support/scripted-model.ts';
import { answering, BELL_REQUEST, BELL_RINGER, NOTE_TAKER, NOTES_REQUEST } from './answers.ts';
import { ROUTER, ROUTER_REQUEST, TONE_REQUEST, TONE_ROUTER } from './answers.ts';
import { generateIn } from './generating.ts';

/** With no embedder, the model routes. It picks the helpdesk until a description speaks of shouting. */
function router({ last, body }: SeenRequest): ScriptedReply {
  if (body.messages.at(-1).role === 'tool') return { text: 'Done.' };
  const to =
    JSON.stringify(body.tools).includes('shouting') && last.includes('!') ? 'escalations' : 'helpdesk';
  return { calls: [[`delegate_to_${to}-agent`, { task: last }]] };
}

const statuses = (tests: { status: string }[]) => tests.map(({ status }) => status);

test('a failure is mended, and the repaired agent passes the same cases', async () => {
  const box = sandbox();
  const SUBJECT = (text: string) => (text === 'This is outrageous!' ? 'shouting' : '');
  await box.model(answering({ ...TONE_ROUTER, SUBJECT }, router));
  const { tests, files } = await generateIn(box, TONE_REQUEST, { test: true });

  expect(statuses(tests)).toEqual(['passed', 'passed']);
  const agent = parse(box.read(files[0]));
  expect(agent.sub_agents[0].when.about).toContain('shouting');
  expect(agent.tests).toEqual([
    { input: 'This is outrageous!', expect: { delegates_to: 'escalations-agent' } },
    { input: 'A small question.', expect: { delegates_to: 'helpdesk-agent' } },
  ]);
});

test('repairs are bounded; one that gains nothing is undone, and the case is reported as failing', async () => {
  const box = sandbox();
  await box.model(answering({ ...TONE_ROUTER, SUBJECT: 'try harder' }, router));
  const { code, stdout, stderr } = await box.muster(['new', TONE_REQUEST]);

  expect(code).toBe(0);
  expect(stderr.match(/Trying a repair/g)).toHaveLength(2);
  expect(stdout).toContain('1 of 2 cases passed, 1 failed');
  expect(stderr).toContain('muster test tone-router');
  expect(box.read('agents/tone-router/agent.yaml')).toContain('about:');
  expect(box.read('agents/tone-router/agent.yaml')).not.toContain('try harder');
});

test.each([
  ['looks in the whole message', /field: subject, /, '', 'nearly for billing-agent'],
  ['looks for another word', /contains: Billing/, 'contains: Invoice', 'Subject: A billing error'],
  ['looks only at the start', /contains: Billing/, 'starts_with: Billing', 'Subject: A billing error'],
])('the cases of a literal router fail when its rule %s', async (_, rule, wrong, failing) => {
  const box = sandbox();
  await box.model(answering(ROUTER));
  const { tests, files } = await generateIn(box, ROUTER_REQUEST, { test: true });
  expect(statuses(tests)).toEqual(['passed', 'passed', 'passed']);

  box.write({ [files[0]]: box.read(files[0]).replace(rule, wrong) });
  const { code, stdout } = await box.muster(['test', 'support-ticket-router']);
  expect(code).toBe(1);
  expect(stdout.match(/✗.*/g)).toEqual([expect.stringContaining(failing)]);
});

test("a model's case that breaks the request's own condition is not used", async () => {
  const box = sandbox();
  await box.model(answering({ MESSAGES: 'Billing: I paid twice\nGeneral Support: Not a billing matter' }));
  const { tests } = await generateIn(box, ROUTER_REQUEST, { test: true });
  expect(statuses(tests)).toEqual(['passed', 'passed', 'passed']);
  expect(JSON.stringify(tests)).not.toMatch(/paid twice|billing matter/);
});

test('an agent with one job is graded against the request', async () => {
  const box = sandbox();
  const run = ({ system, last }: SeenRequest) =>
    last.includes('<rubric>')
      ? { json: { reason: 'Judged.', pass: last.includes('A summary.') && last.includes(NOTES_REQUEST) } }
      : { text: system.includes('Be brief.') ? 'A summary.' : 'A poem.' };
  await box.model(answering({ ...NOTE_TAKER, INPUT: 'We met.', MISSING_STEP: 'Be brief.' }, run));
  const { tests, files } = await generateIn(box, NOTES_REQUEST, { test: true });
  expect(tests).toMatchObject([{ input: 'We met.', status: 'passed' }]);
  expect(parse(box.read(files[0])).instruction).toContain('2. Be brief.');
});

test('a tool that writes is stubbed while the cases run', async () => {
  const box = sandbox();
  await box.model(
    answering(NOTE_TAKER, [{ calls: [['write_file', { path: 'note.txt', content: 'milk' }]] }, 'Saved.']),
  );
  const { tests } = await generateIn(box, `${NOTES_REQUEST}. Write the summary to the file note.txt.`, {
    test: true,
  });
  expect(tests).toMatchObject([{ name: 'uses write_file', status: 'passed' }]);
  expect(existsSync(box.path('note.txt'))).toBe(false);
});

test('a case that cannot be run is reported as such, and the agent stays', async () => {
  const box = sandbox();
  await box.model(answering(NOTE_TAKER, [{ status: 401, text: 'The key was revoked.' }]));
  const { tests, files } = await generateIn(box, NOTES_REQUEST, { test: true });
  expect(tests).toMatchObject([{ status: 'not_run', problems: [expect.stringContaining('revoked')] }]);
  expect(existsSync(files[0])).toBe(true);
});

test('a case that needs an unreviewed tool keeps its expectation, and does not pass for want of one', async () => {
  const box = sandbox();
  await box.model(answering(BELL_RINGER));
  const { tests, files } = await generateIn(box, BELL_REQUEST, { test: true });
  expect(tests).toMatchObject([{ status: 'not_run', problems: [expect.stringContaining('ring_bell')] }]);
  expect(parse(box.read(files[0])).tests[0].expect).toEqual({ calls: ['ring_bell'] });
});

test("a router's step that needs a tool keeps the reader's agent from passing all its cases", async () => {
  const box = sandbox();
  const request = `${ROUTER_REQUEST} Log each ticket in the Tickets sheet.`;
  const { tests, tools } = await generateIn(box, request, { test: true, model: 'local/light' });
  expect(statuses(tests)).toEqual(['passed', 'passed', 'passed', 'not_run']);
  expect(tests[3].problems).toEqual([expect.stringContaining(tools[0].name)]);
});
