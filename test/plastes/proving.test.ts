import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox } from '../support/sandbox.ts';
import type { ScriptedReply, SeenRequest } from '../support/scripted-model.ts';
import { single, TONE_REQUEST, TONE_ROUTER } from './drafts.ts';
import { generateIn } from './generating.ts';

const isRepair = ({ last }: SeenRequest) => last.includes('<failures>');

/** A router that sends everything to the helpdesk until its instruction speaks of exclamation marks. */
function routerModel(repair: object, draft: object = TONE_ROUTER) {
  return (request: SeenRequest): ScriptedReply => {
    const { tools, system, last, body } = request;
    if (tools.length === 0) return { json: isRepair(request) ? repair : draft };
    if (body.messages.at(-1).role === 'tool') return { text: 'Done.' };
    const to = system.includes('exclamation') && last.includes('!') ? 'escalations' : 'helpdesk';
    return { calls: [[`delegate_to_${to}-agent`, { task: last }]] };
  };
}

const REPAIR = {
  step_by_step_logic: ['An exclamation mark means Escalations.', 'All else is for the Helpdesk.'],
  required_sub_agents: [{ name: 'escalations-agent', description: 'Heated messages.' }],
};

test('a failure is fed back, and the repaired agent passes the same cases', async () => {
  const box = sandbox();
  const model = await box.model(routerModel({ ...REPAIR, cases: [] }));
  const { tests, files } = await generateIn(box, TONE_REQUEST, { test: true });

  expect(tests.map(({ status }) => status)).toEqual(['passed', 'passed']);
  expect(model.requests.filter(isRepair).map(({ last }) => last)).toEqual([
    expect.stringContaining('This is outrageous!'),
  ]);
  const agent = parse(box.read(files[0]));
  expect(agent.sub_agents[0].description).toBe('Heated messages.');
  expect(agent.tests).toEqual([
    { input: 'This is outrageous!', expect: { delegates_to: 'escalations-agent' } },
    { input: 'A small question.', expect: { delegates_to: 'helpdesk-agent' } },
  ]);
});

test('repairs are bounded; one that gains nothing is undone, and the case is reported as failing', async () => {
  const box = sandbox();
  const model = await box.model(routerModel({ step_by_step_logic: ['Try harder.'] }));
  const { code, stdout, stderr } = await box.muster(['new', TONE_REQUEST]);

  expect(code).toBe(0);
  expect(model.requests.filter(isRepair)).toHaveLength(2);
  expect(stdout).toContain('1 of 2 cases passed, 1 failed');
  expect(stderr).toContain('muster test tone-router');
  expect(box.read('agents/tone-router/agent.yaml')).not.toContain('Try harder.');
});

test('where a rule sends a case astray, the repair leaves the choice to the model', async () => {
  const box = sandbox();
  const required_sub_agents = [
    { name: 'Escalations', when: { test: 'contains', values: ['angry'] } },
    { name: 'Helpdesk', when: { test: 'otherwise' } },
  ];
  await box.model(routerModel(REPAIR, { ...TONE_ROUTER, required_sub_agents }));
  const { tests, sub_agents } = await generateIn(box, TONE_REQUEST, { test: true });
  expect(tests.map(({ status }) => status)).toEqual(['passed', 'passed']);
  expect(sub_agents.map(({ when }) => when)).toEqual([undefined, undefined]);
});

test('a tool that writes is stubbed while the cases run', async () => {
  const box = sandbox();
  await box.model([
    single({ required_tools: ['write_file'], cases: [{ input: 'Buy milk', calls: ['write_file'] }] }),
    { calls: [['write_file', { path: 'note.txt', content: 'milk' }]] },
    'Saved.',
  ]);
  const { tests } = await generateIn(box, 'Take notes', { test: true });
  expect(tests).toMatchObject([{ status: 'passed' }]);
  expect(existsSync(box.path('note.txt'))).toBe(false);
});

test('a case that cannot be run is reported as such, and the agent stays', async () => {
  const box = sandbox();
  await box.model([
    single({ cases: [{ input: 'Buy milk' }] }),
    { status: 401, text: 'The key was revoked.' },
  ]);
  const { tests, files } = await generateIn(box, 'Take notes', { test: true });
  expect(tests).toMatchObject([{ status: 'not_run', problems: [expect.stringContaining('revoked')] }]);
  expect(existsSync(files[0])).toBe(true);
});

test('a case that needs an unreviewed tool keeps its expectation, and does not pass for want of one', async () => {
  const box = sandbox();
  await box.model([
    single({ required_tools: ['ring_bell'], cases: [{ input: 'Ding', calls: ['ring_bell'] }] }),
  ]);
  const { tests, files } = await generateIn(box, 'Take notes', { test: true });
  expect(tests).toMatchObject([{ status: 'not_run', problems: [expect.stringContaining('ring_bell')] }]);
  expect(parse(box.read(files[0])).tests[0].expect).toEqual({ calls: ['ring_bell'] });
});
