import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { sandbox } from '../support/sandbox.ts';
import {
  answering,
  BELL_REQUEST,
  NOTE_TAKER,
  NOTES_REQUEST,
  questionOf,
  TONE_REQUEST,
  TONE_ROUTER,
} from './answers.ts';
import { generateIn } from './generating.ts';

const LIBRARY = `# Our tools
tools:
  lookup_order: # the shop's
    description: Finds an order by its number.
    command: [node, lookup.js]
`;

test('a known tool is used, a twin is not added, and an unknown one needs review', async () => {
  const box = sandbox({ 'tool_library.yaml': LIBRARY });
  const ACTIONS = 'get_order: Gets the order.\nrefund_order: Refunds an order.';
  await box.model(
    answering(
      {
        ...NOTE_TAKER,
        ACTIONS,
        WHICH_TOOL: (text) => (text.endsWith('Gets the order.') ? 'lookup_order' : 'none'),
      },
      ['I cannot refund.'],
    ),
  );
  const { tools } = await generateIn(box, `${NOTES_REQUEST}. Get the order. Refund the order.`);

  expect(tools).toEqual([
    { name: 'lookup_order', status: 'found', ready: true },
    { name: 'refund_order', status: 'needs_review', ready: false },
  ]);
  expect(box.read('tool_library.yaml')).toContain(LIBRARY);
  expect(parse(box.read('tool_library.yaml')).tools).toEqual({
    lookup_order: expect.anything(),
    refund_order: {
      description: 'Refund the order.',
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
  const ACTIONS = 'sound_chime: Rings the bell.\nweigh: Weighs the parcel on a meeting.';
  const model = await box.model(answering({ ...NOTE_TAKER, ACTIONS, WHICH_TOOL: 'ring_bell' }));
  const created = await generateIn(box, `${BELL_REQUEST} The parcel has to be weighed`);
  expect(created.tools).toContainEqual({ name: 'ring_bell', status: 'found', ready: false });
  const shown = model.requests.filter((request) => questionOf(request) === 'WHICH_TOOL');
  expect(shown[0].last).toContain('ring_bell: Rings the bell.');
  expect(Math.max(...shown.map(({ last }) => last.split('\n').length))).toBeLessThan(10);
});

test.each([
  ['independently', 'panel', 'members'],
  ['sequentially', 'sequence', 'steps'],
])('agents that work %s make a %s, and they get the tools', async (ORDER, kind, key) => {
  const box = sandbox();
  const RECIPIENTS = 'checker: every item\nstylist: every item';
  await box.model(
    answering({
      RECIPIENTS,
      ORDER,
      ROLES: 'checker: Checks the facts.\nstylist: Mends the style.',
      ACTIONS: 'fetch_url: Fetches each url.',
    }),
  );
  const { files } = await generateIn(box, 'I have a checker and a stylist for my notes. Fetch each url.');
  const [main, checker, stylist] = files.map((file) => parse(box.read(file)));
  expect(main).toMatchObject({ kind, [key]: [{ name: 'checker-agent' }, { name: 'stylist-agent' }] });
  expect(stylist.instruction).toMatch(/Mends the style[^]*2\. Fetch each url/);
  expect([checker.tools, stylist.tools]).toEqual([['fetch_url'], ['fetch_url']]);
});

test('a sub-agent that resolves is reused', async () => {
  const helpdesk = 'name: helpdesk\ndescription: Answers calm messages.\ninstruction: Help.\n';
  const box = sandbox({ 'agents/helpdesk.yaml': helpdesk });
  await box.model(answering(TONE_ROUTER));
  const { files, sub_agents } = await generateIn(box, TONE_REQUEST);
  expect(sub_agents[1]).toMatchObject({ name: 'helpdesk', file: undefined });
  expect(files).toHaveLength(2);
});

test("a topic rule holds the destination's own name, and the model's topics that tell it from the others", async () => {
  const box = sandbox();
  await box.model(
    answering({ ...TONE_ROUTER, TOPICS: 'Escalations: threats, orders\nHelpdesk: Orders, opening hours' }),
  );
  const { sub_agents } = await generateIn(box, TONE_REQUEST);
  const [first, second] = sub_agents.map(({ when }) => Object(when).about);
  expect(first).toEqual(expect.arrayContaining(['escalations', 'angry messages', 'threats']));
  expect(second).toContain('opening hours');
  expect([...first, ...second].join()).not.toMatch(/orders/i);
});

test("each branch gets a case, two topics get a near miss, and a stranger's case is dropped", async () => {
  const box = sandbox();
  await box.model(
    answering({
      ...TONE_ROUTER,
      MESSAGES: 'Escalations: Grr\nNobody: Hi',
      NEAR_MISS: 'I was calm until now.',
    }),
  );
  const { files } = await generateIn(box, TONE_REQUEST);
  expect(parse(box.read(files[0])).tests).toEqual([
    { input: 'Grr', expect: { delegates_to: 'escalations-agent' } },
    { input: 'I was calm until now.', expect: { delegates_to: 'escalations-agent' } },
    { input: expect.stringContaining('calm'), expect: { delegates_to: 'helpdesk-agent' } },
  ]);
});

test('an answer given on the spot reaches the model, and is held to the same rules as the request', async () => {
  const box = sandbox();
  const model = await box.model(answering(NOTE_TAKER));
  box.env.SHOP_TOKEN = 'hunter2-hunter2';
  const { warnings } = await generateIn(box, 'Make me an agent', {
    ask: async () => `${NOTES_REQUEST}, using hunter2-hunter2`,
  });
  expect(model.requests.at(-1)!.last).toContain(`${NOTES_REQUEST}, using [redacted]`);
  expect(warnings).toEqual([expect.stringContaining('secret')]);
  await expect(
    generateIn(box, 'Make me another', { ask: async () => 'word '.repeat(5000) }),
  ).rejects.toMatchObject({ code: 'too_large' });
});

test('a secret in the request reaches neither the model nor a file', async () => {
  const box = sandbox();
  const model = await box.model(answering(NOTE_TAKER));
  box.env.SHOP_TOKEN = 'hunter2-hunter2';
  const { files, warnings } = await generateIn(box, `${NOTES_REQUEST}, using hunter2-hunter2`);
  expect(model.requests.map(({ last }) => last).join() + box.read(files[0])).not.toContain('hunter2');
  expect(warnings).toEqual([expect.stringContaining('secret')]);
});

test('the tools of panels and loops are not offered', async () => {
  const box = sandbox();
  const ACTIONS = 'cut_diff: Cuts the unified diff into signals.\nread_text: Reads the text file.';
  const model = await box.model(answering({ ...NOTE_TAKER, ACTIONS }));
  await generateIn(box, `${NOTES_REQUEST}. Cut the unified diff into signals, from the text file`);
  const prompts = model.requests.map(({ last }) => last).join();
  expect(prompts).toContain('read_file');
  expect(prompts).not.toMatch(/incident_|diff_signals|exit_loop/);
});

test("a request past the reader's limit is still analysed by a model", async () => {
  const box = sandbox();
  await box.model(answering({ ...NOTE_TAKER, WORK: NOTES_REQUEST }));
  expect((await generateIn(box, `${NOTES_REQUEST}. `.repeat(400))).name).toBe('note-taker');
});
