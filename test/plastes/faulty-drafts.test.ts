import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox } from '../support/sandbox.ts';
import { startScriptedModel } from '../support/scripted-model.ts';
import { ROUTER_REQUEST, single, TONE_REQUEST, TONE_ROUTER } from './drafts.ts';
import { generateIn } from './generating.ts';

const FAULTY = single({ agent_name: ['Note', 'Taker'], required_tools: undefined });

test('a missing field and a list for a string are fed back exactly', async () => {
  const box = sandbox();
  const model = await box.model([FAULTY, 'Sure, here you go!', single()]);
  expect((await generateIn(box, 'Take notes')).name).toBe('note-taker');
  expect(model.requests[1].last).toContain('agent_name: expected string, received array');
  expect(model.requests[1].last).toContain('required_tools: missing; expected array');
  expect(model.requests[2].last).toContain('not a JSON object');
});

test('a draft that stays faulty fails with its faults, and nothing is written', async () => {
  const box = sandbox();
  await box.model([FAULTY, FAULTY, FAULTY, FAULTY]);
  const { code, json } = await box.muster(['new', 'Take notes', '--json']);
  expect(code).toBe(1);
  expect(json).toMatchObject({ status: 'failed', error: { code: 'generation_failed' } });
  expect(json.error.message).toContain('agent_name: expected string, received array');
  expect(readdirSync(box.dir)).toEqual([]);
});

test('a provider that cannot be reached is named, and the reader does not step in', async () => {
  const box = sandbox();
  const stopped = await startScriptedModel([]);
  await stopped.close();
  const { code, json } = await box.muster(['new', ROUTER_REQUEST, '--json'], { env: stopped.env });
  expect(code).toBe(1);
  expect(json.error.message).toContain(new URL(stopped.url).host);
  expect(json.error.hint).not.toBe('');
  expect(readdirSync(box.dir)).toEqual([]);
});

test('a lost name or quoted word is fed back', async () => {
  const box = sandbox();
  const mended = single({ step_by_step_logic: ['Flag "overdue" notes for Marguerite.'] });
  const model = await box.model([single(), mended]);
  const { warnings } = await generateIn(box, 'Flag notes that say "overdue", and show them to Marguerite.');
  expect(model.requests[1].last).toMatch(/"overdue".*\n.*"Marguerite"/);
  expect(warnings).toEqual([]);
});

test("what the model will not keep is restored in the user's words, with a warning", async () => {
  const box = sandbox();
  await box.model([single(), single()]);
  const { files, warnings } = await generateIn(box, 'Take notes. Flag any that say "overdue".');
  expect(parse(box.read(files[0])).instruction).toContain('2. Flag any that say "overdue".');
  expect(warnings).toEqual([expect.stringContaining('"overdue"')]);
});

test('a channel and a sheet are tools, whatever the model insists on', async () => {
  const box = sandbox();
  const steps = ['Post it to #sales.', 'Add it to the Orders sheet.'];
  const draft = single({ step_by_step_logic: steps, required_sub_agents: ['sales', 'Orders sheet'] });
  const model = await box.model([draft, draft]);
  const { sub_agents, tools } = await generateIn(box, steps.join(' '));
  expect(model.requests[1].last).toContain('"sales" is a place, not a sub-agent');
  expect(sub_agents).toEqual([]);
  expect(tools.map(({ name }) => name)).toEqual(['send_to_sales', 'send_to_orders_sheet']);
});

test('a rule on text that the user never wrote leaves every branch to the model', async () => {
  const box = sandbox();
  const required_sub_agents = [
    { name: 'Escalations', when: { test: 'contains', values: ['furious'] } },
    { name: 'Helpdesk', when: { test: 'otherwise' } },
  ];
  await box.model([{ json: { ...TONE_ROUTER, required_sub_agents } }]);
  const { sub_agents } = await generateIn(box, TONE_REQUEST);
  expect(sub_agents.map(({ when }) => when)).toEqual([undefined, undefined]);
});

test.each([
  [single({ agent_description: '', step_by_step_logic: [] }), 'What will the agent be given'],
  [{ json: { clarifying_question: 'Which job?' } }, 'Which job?'],
])('a draft that finds no job becomes a question (%#)', async (draft, question) => {
  const box = sandbox();
  await box.model([draft]);
  await expect(generateIn(box, 'Make me an agent')).rejects.toThrow(`Plastes asked: ${question}`);
});
