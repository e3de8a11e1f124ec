import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { sandbox } from '../support/sandbox.ts';
import { single, TONE_REQUEST, TONE_ROUTER } from './drafts.ts';
import { generateIn } from './generating.ts';

const LIBRARY = `# Our tools
tools:
  lookup_order: # the shop's
    description: Finds an order by its number.
    command: [node, lookup.js]
`;

test('a known tool is used, a twin is not added, and an unknown one needs review', async () => {
  const box = sandbox({ 'tool_library.yaml': LIBRARY });
  const required_tools = [
    'read_file',
    'get_order',
    { name: 'Refund Order', description: 'Refunds an order.' },
  ];
  await box.model([single({ required_tools, step_by_step_logic: ['Call get_order.'] }), 'I cannot refund.']);
  const { tools, files } = await generateIn(box, 'Refund orders');

  expect(tools).toEqual([
    { name: 'read_file', status: 'found', ready: true },
    { name: 'lookup_order', status: 'found', ready: true },
    { name: 'refund_order', status: 'needs_review', ready: false },
  ]);
  expect(parse(box.read(files[0])).instruction).toBe('1. Call lookup_order.\n');
  expect(box.read('tool_library.yaml')).toContain(LIBRARY);
  expect(parse(box.read('tool_library.yaml')).tools).toEqual({
    lookup_order: expect.anything(),
    refund_order: {
      description: 'Refunds an order.',
      status: 'needs_review',
      metadata: { created_by: 'plastes' },
    },
  });
  expect((await box.muster(['run', 'note-taker', 'Refund 7'])).stderr).toContain('refund_order is missing');
});

test('of a large library, only candidates for each step enter the prompt', async () => {
  const filler = Array.from({ length: 1000 }, (_, index) => [
    `parcel_${index}`,
    { description: 'Weighs a parcel.' },
  ]);
  const tools = { ...Object.fromEntries(filler), ring_bell: { description: 'Rings the bell.' } };
  const box = sandbox({ 'tool_library.yaml': stringify({ tools }) });
  const model = await box.model([single({ required_tools: ['ring_bell'] })]);
  const created = await generateIn(box, 'Weigh each parcel, and then ring the bell');
  expect(created.tools).toEqual([{ name: 'ring_bell', status: 'found', ready: false }]);
  expect(model.requests[0].last).toContain('- ring_bell: Rings the bell.');
  expect(model.requests[0].last.match(/^- /gm)!.length).toBeLessThanOrEqual(50);
});

test.each([
  ['panel', 'members'],
  ['sequence', 'steps'],
])('a %s lists its agents as %s, and they get the tools', async (shape, key) => {
  const box = sandbox();
  const required_sub_agents = [{ name: 'Checker', tools: ['fetch_url'] }, 'Stylist'];
  await box.model([single({ shape, required_sub_agents, required_tools: ['fetch_url', 'read_file'] })]);
  const { files } = await generateIn(box, 'Check and style my notes');
  const [main, checker, stylist] = files.map((file) => parse(box.read(file)));
  expect(main).toMatchObject({ kind: shape, [key]: [{ name: 'checker-agent' }, { name: 'stylist-agent' }] });
  expect(stylist.instruction).toContain('1. Summarise the input.');
  expect([checker.tools, stylist.tools]).toEqual([['fetch_url', 'read_file'], ['read_file']]);
});

test('a sub-agent that resolves is offered to the model and reused', async () => {
  const helpdesk = 'name: helpdesk\ndescription: Answers calm messages.\ninstruction: Help.\n';
  const box = sandbox({ 'agents/helpdesk.yaml': helpdesk });
  const model = await box.model([{ json: TONE_ROUTER }]);
  const { files, sub_agents } = await generateIn(box, TONE_REQUEST);
  expect(model.requests[0].last).toContain('- helpdesk: Answers calm messages.');
  expect(sub_agents[1]).toEqual({ name: 'helpdesk' });
  expect(files).toHaveLength(2);
});

test("a topic rule holds the destination's own name", async () => {
  const box = sandbox();
  const required_sub_agents = [
    { name: 'Escalations', when: { test: 'about', values: ['complaints'] } },
    { name: 'Helpdesk', when: { test: 'otherwise' } },
  ];
  await box.model([{ json: { ...TONE_ROUTER, required_sub_agents } }]);
  const { sub_agents } = await generateIn(box, TONE_REQUEST);
  expect(sub_agents.map(({ when }) => when)).toEqual([{ about: ['escalations', 'complaints'] }, 'otherwise']);
});

test('a case may expect several sub-agents or none, and a branch without one gets its own', async () => {
  const box = sandbox();
  const cases = [
    { input: 'Both', delegates_to: ['Escalations', 'Legal'] },
    { input: 'Neither', delegates_to: [] },
    { input: 'A stranger', delegates_to: ['Nobody'] },
  ];
  const required_sub_agents = [...TONE_ROUTER.required_sub_agents, 'Legal'];
  await box.model([{ json: { ...TONE_ROUTER, required_sub_agents, cases } }]);
  const { files } = await generateIn(box, TONE_REQUEST);
  expect(parse(box.read(files[0])).tests).toEqual([
    { input: 'Both', expect: { delegates_to: ['escalations-agent', 'legal-agent'] } },
    { input: 'Neither', expect: { delegates_to: [] } },
    { input: expect.stringContaining('Calm messages.'), expect: { delegates_to: 'helpdesk-agent' } },
  ]);
});

test('a question is answered on the spot, and the model hears both', async () => {
  const box = sandbox();
  const model = await box.model([{ json: { questions: ['Which job?'] } }, single()]);
  await generateIn(box, 'Make me an agent', { ask: async () => 'notes' });
  expect(model.requests[1].last).toContain('Which job? notes');
});

test('an answer given on the spot is held to the same rules as the request', async () => {
  const box = sandbox();
  const asks = { json: { questions: ['Which job?'] } };
  await box.model([asks, single(), asks]);
  box.env.SHOP_TOKEN = 'hunter2-hunter2';
  const { warnings } = await generateIn(box, 'Make me an agent', {
    ask: async () => 'notes, using hunter2-hunter2',
  });
  expect(warnings).toEqual([expect.stringContaining('secret')]);
  await expect(
    generateIn(box, 'Make me another', { ask: async () => 'word '.repeat(5000) }),
  ).rejects.toMatchObject({ code: 'too_large' });
});

test('a secret in the request reaches neither the model nor a file', async () => {
  const box = sandbox();
  const model = await box.model([single()]);
  box.env.SHOP_TOKEN = 'hunter2-hunter2';
  const { files, warnings } = await generateIn(box, 'take notes, using hunter2-hunter2');
  expect(model.requests[0].last + box.read(files[0])).not.toContain('hunter2');
  expect(warnings).toEqual([expect.stringContaining('secret')]);
});

test('the tools of panels and loops are not offered', async () => {
  const box = sandbox();
  const model = await box.model([single()]);
  await generateIn(box, 'Find the signals of an incident in a diff, and exit the loop');
  const prompt = JSON.stringify(model.requests[0]!.body);
  expect(prompt).toContain('read_file');
  expect(prompt).not.toMatch(/incident_|diff_signals|exit_loop/);
});
