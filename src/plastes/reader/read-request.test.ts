import fc from 'fast-check';
import { describe, expect, it } from 'vitest';

import type { Tool } from '../../core/tool.ts';
import type { ReaderContext } from '../analysis.ts';
import { givenName } from './name.ts';
import { readRequest } from './read-request.ts';

const NOTHING: ReaderContext = { searchTools: async () => [] };

async function analyse(request: string, answers: string[] = [], context = NOTHING) {
  const reading = await readRequest(request, answers, context);
  if ('questions' in reading) throw new Error(`Asked: ${reading.questions[0]?.question}`);
  return reading.analysis;
}

async function rulesOf(request: string, ...answers: string[]) {
  const { required_sub_agents } = await analyse(request, answers);
  return Object.fromEntries(required_sub_agents.map(({ name, when }) => [name, when]));
}

async function questionOf(request: string, answers: string[] = [], context = NOTHING) {
  const reading = await readRequest(request, answers, context);
  return 'questions' in reading ? reading.questions[0] : undefined;
}

describe('literal routes', () => {
  it("reads the README's request, and keeps its words as the steps", async () => {
    const steps = [
      'When a support ticket arrives by email, read its subject line.',
      "If the subject contains 'Billing', delegate to the Billing department.",
      'Otherwise delegate to General Support.',
    ];
    expect(await analyse(`Create a 'Support-Ticket-Router' agent. ${steps.join(' ')}`)).toMatchObject({
      agent_name: 'Support-Ticket-Router',
      step_by_step_logic: steps,
      required_sub_agents: [
        { name: 'Billing', when: { field: 'subject', contains: 'Billing' } },
        { name: 'General Support', when: 'otherwise' },
      ],
      required_tools: [],
      routes_only: true,
      assumptions: [],
    });
  });

  it.each([
    ['Subjects starting with “RE:” go to Alpha, the rest to Beta.', { field: 'subject', starts_with: 'RE:' }],
    [
      'If the sender ends in @a.test, Alpha gets it. Otherwise Beta.',
      { field: 'from', ends_with: '@a.test' },
    ],
    [
      'texts with the word late or lost go to alpha, anything else goes to beta',
      { contains: ['late', 'lost'] },
    ],
    ['"x1" anywhere in the subject -> Alpha\r\nelse -> Beta', { field: 'subject', contains: 'x1' }],
    [
      '| Subject contains | Team |\n|-|-|\n| help | Alpha |\n| anything else | Beta |',
      { field: 'subject', contains: 'help' },
    ],
    [
      'If the sender is at a.com, Alpha gets it. If none applies, Beta.',
      { field: 'from', contains: 'a.com' },
    ],
    ['If it does not contain "x1", give it to Beta. Otherwise give it to Alpha.', { contains: 'x1' }],
    [
      'If the status field contains "x1", send it to Alpha. Otherwise Beta.',
      { field: 'status', contains: 'x1' },
    ],
    ['Mail addressed to a@b.test goes to Alpha, the rest to Beta.', { field: 'to', contains: 'a@b.test' }],
    [
      'Check if the body says "x1". If so, Alpha gets it. If not, Beta does.',
      { field: 'body', contains: 'x1' },
    ],
    ['Send everything to Beta unless it says "x1", in which case it goes to Alpha.', { contains: 'x1' }],
  ])('%j', async (request, when) => {
    expect(await rulesOf(request)).toEqual({ Alpha: when, Beta: 'otherwise' });
  });
});

describe('routes by topic', () => {
  it.each([
    'Kites and yoyos go to Alpha, and puzzles to Beta.',
    'kites and yoyos should be handled by alpha, puzzles by beta',
    'Alpha looks after kites and yoyos. Beta handles puzzles.',
    'Route to Alpha if it is about kites or yoyos, and to Beta if it is about puzzles.',
    'Split mail between the Alpha team (kites, yoyos) and the Beta team (puzzles).',
    'Route these:\n- Alpha: kites, yoyos\n- Beta: puzzles',
    'kites, yoyos -> alpha\npuzzles -> beta',
    'Route by topic.\n## Alpha\n- kites\n- yoyos\n## Beta\n- puzzles',
    'Kites or yoyos? Those go to Alpha. Puzzles? Those go to Beta.',
  ])('%j', async (request) => {
    const rules = JSON.stringify(await rulesOf(request)).toLowerCase();
    expect(JSON.parse(rules)).toEqual({ alpha: { about: ['kites', 'yoyos'] }, beta: { about: ['puzzles'] } });
  });

  it('keeps words of a topic that are cues elsewhere', async () => {
    expect(await rulesOf('Questions about charges go to Alpha. Puzzles go to Beta.')).toMatchObject({
      Alpha: { about: ['charges'] },
    });
    expect(await rulesOf('Route to Alpha (dress code, hats) or Beta (puzzles).')).toMatchObject({
      Alpha: { about: ['dress code', 'hats'] },
    });
  });

  it.each([
    ['I need a triage agent for a shop. Kites go to Alpha and puzzles go to Beta.', ['Alpha', 'Beta']],

    [
      'Route between an Alpha agent for kites, a Beta agent for yoyos, and a Gamma agent.',
      ['Alpha', 'Beta', 'Gamma'],
    ],
    ['A bot with sub-agents Alpha, Beta and Gamma.', ['Alpha', 'Beta', 'Gamma']],
  ])('finds just the destinations of %j', async (request, names) => {
    expect(Object.keys(await rulesOf(request))).toEqual(names);
  });

  it('splits a list of names at its last "and"', async () => {
    const rules = await rulesOf('Alpha, Beta and Gamma Delta are the teams. Route each message.');
    expect(Object.keys(rules)).toEqual(['Alpha', 'Beta', 'Gamma Delta']);
  });

  it('takes a long list as it stands, even where its words are cues', async () => {
    expect(
      await rulesOf('Route by topic.\nhelp: transfer, routing\nsalt and pepper: mills\nwork: shifts'),
    ).toEqual({
      Help: { about: ['transfer', 'routing'] },
      'Salt and Pepper': { about: ['mills'] },
      Work: { about: ['shifts'] },
    });
  });

  it.each([
    ['Triage mail between Alpha, Beta and Gamma.', 'does not say what Alpha handles', true],
    ['Kites go to Alpha and puzzles go to Beta.', 'names nobody for the rest', false],
    ['Orders over 500 go to Alpha, the rest to Beta.', 'cannot compare numbers', true],
    ['Route mail. Kites go to Alpha. Send some to Beta.', 'what Beta handles', true],
    ['If it contains "x" and "y", send it to Alpha. Otherwise Beta.', 'one plain test', true],
    ['If the title contains "x", send it to Alpha. Otherwise Beta.', 'No known field', true],
    ['If it contains "x" or starts with "y", send it to Alpha. Otherwise Beta.', 'one plain test', true],
    ['If it contains red kite, send it to Alpha. Otherwise Beta.', 'input contains "red kite"', true],
    ['Kites go to Alpha, puzzles go to Beta. Never on a holiday.', '"Never on a holiday."', true],
    ['Gamma mends yoyos. Kites go to Alpha, puzzles go to Beta.', '"Gamma" is not read', true],
    ['Summarise each email. If it contains "x", keep it short.', 'no rule is made of it', true],
    ['Write to Ana Lee and to Ben Cole with a poem.', 'One agent does all of this', true],
  ])('says what it assumes of %j, and whether it is in doubt', async (request, assumption, isDoubt) => {
    const said = expect.arrayContaining([expect.stringContaining(assumption)]);
    expect(await readRequest(request, [], NOTHING)).toMatchObject({
      analysis: { assumptions: said },
      doubts: isDoubt ? said : [],
    });
  });
});

describe('other shapes', () => {
  it.each([
    [
      'Have independent reviewers check it for safety, speed and style.',
      'panel',
      ['Safety', 'Speed', 'Style'],
    ],
    [
      'Have a doctor, a pharmacist and a lawyer review each leaflet independently.',
      'panel',
      ['Doctor', 'Pharmacist', 'Lawyer'],
    ],

    ['A researcher gathers facts, then a writer drafts the piece.', 'sequence', ['Researcher', 'Writer']],
    ['A pipeline: outline the post, then proofread it.', 'sequence', ['Outline', 'Proofread']],
    ['First summarise the email, then translate it to German.', 'single', []],
    ['Write a newsletter for independent shops, with news, tips and events.', 'single', []],
    ['Classify each review as Good, Bad or Mixed.', 'single', []],
  ])('%j is a %s', async (request, shape, names) => {
    const analysis = await analyse(request);
    expect([analysis.shape, analysis.required_sub_agents.map(({ name }) => name)]).toEqual([shape, names]);
  });
});

describe('tools', () => {
  const library = (entries: Record<string, string>): ReaderContext => ({
    searchTools: async () =>
      Object.entries(entries).map(([name, description]) => {
        const source = { file: 'tool_library.yaml', definition: { description } };
        const tool: Tool = {
          name,
          description,
          parameters: {},
          readOnly: false,
          ready: true,
          library: source,
        };
        return { tool, score: 1 };
      }),
  });
  const toolsOf = async (request: string, context = NOTHING) =>
    (await analyse(request, [], context)).required_tools.map(({ name }) => name);

  it('treats a channel, a sheet and an address as tools, not sub-agents', async () => {
    const request = 'Add each lead to the Leads sheet, post it to #sales and forward it to a@b.test.';
    expect(await toolsOf(request)).toEqual(['add_lead_sheet', 'post_channel', 'forward_email']);
    expect(await rulesOf(request)).toEqual({});
  });

  it('chooses the candidate with the same app, object and effect', async () => {
    const context = library({
      zeta_add_widget: 'Adds a widget in Zeta.',
      acme_remove_widget: 'Removes a widget from Acme.',
      acme_add_gadget: 'Adds a gadget in Acme.',
      acme_add_widget: 'Adds a widget in Acme.',
      acme_list_gadgets: 'Lists the gadgets in Acme.',
    });
    expect(await toolsOf('Get all acme gadgets and create a widget.', context)).toEqual([
      'acme_list_gadgets',
      'acme_add_widget',
    ]);
    expect(await toolsOf('Write a poem about a widget.', context)).toEqual([]);
  });

  it("gives a router's other work to its sub-agents, since a rule skips the router's model", async () => {
    const analysis = await analyse('Kites go to Alpha and the rest to Beta. Post each one to #log.');
    expect(analysis.required_sub_agents.map(({ tools }) => tools)).toEqual([
      ['post_channel'],
      ['post_channel'],
    ]);
    expect(analysis.assumptions).toEqual([expect.stringContaining('Post each one to #log')]);
  });
});

describe('no step is dropped', () => {
  const PLACES = [
    'Summarise each complaint. Then STEP.',
    'STEP. Kites go to Alpha and the rest to Beta.',
    'Kites go to Alpha and the rest to Beta. Finally, STEP.',
    'First STEP, then send kites to Alpha and puzzles to Beta.',
    'If the subject contains "x1", STEP and send it to Alpha. Otherwise send it to Beta.',
    'If the subject contains "x1", send it to Alpha and STEP. Otherwise send it to Beta.',
    'Kites go to Alpha, which should STEP. The rest go to Beta.',
    'Route these.\nAlpha: kites; STEP\nBeta: puzzles',
    'A researcher gathers facts, then a writer drafts the piece. Then STEP.',
    'Have independent reviewers check it for safety and style. Then STEP.',
  ];
  const withStep = (step: string) => PLACES.map((place) => place.replace('STEP', step));

  it.each([
    'look up the order',
    'send the customer a receipt',
    'post it to #log',
    'save the attachment',
    'send a new invoice',
    'refund the payment',
    'create a ticket',
    'write a line to notes.md',
    'forward it to a@b.test',
  ])('%j gets a tool wherever it stands', async (step) => {
    for (const request of withStep(step)) {
      const { required_tools } = await analyse(request);
      expect(
        required_tools.map(({ description }) => description.toLowerCase()),
        request,
      ).toEqual([expect.stringContaining(step)]);
    }
  });

  it.each([
    'unlock their account',
    'restart the server',
    'transfer the money',
    'process the refund',
    'take a deposit',
    'start the build',

    'tell the warehouse',
    'check the stock level',
    'frobnicate the widget',
  ])('%j is quoted in a doubt wherever it stands', async (step) => {
    for (const request of withStep(step)) {
      expect(await readRequest(request, [], NOTHING), request).toMatchObject({
        doubts: expect.arrayContaining([expect.stringContaining(step)]),
      });
    }
  });

  it.each([
    'Summarise each complaint. The summary should be saved to the Complaints sheet.',
    'Summarise each complaint. I want each one logged.',
    'Draft a reply after looking up the order.',
    'An agent that translates each review and emails it to me.',
    'Kites go to Alpha and the rest to Beta. Every message is logged in Airtable.',
  ])('%j gets a tool, though it is no command', async (request) => {
    expect((await analyse(request)).required_tools).toHaveLength(1);
  });

  it('makes no tool of what is forbidden', async () => {
    expect((await analyse("Draft a reply to each email. Don't send it.")).required_tools).toEqual([]);
  });

  it("keeps a branch's step out of its rule, and from the other branch", async () => {
    const request = 'If it is about kites, refund the order and send it to Alpha. Otherwise send it to Beta.';
    const { required_sub_agents } = await analyse(request);
    expect(required_sub_agents.map(({ when, tools }) => [when, tools])).toEqual([
      [{ about: ['kites'] }, ['refund_order']],
      ['otherwise', undefined],
    ]);
  });

  it('gives a step that comes before the choice to every sub-agent', async () => {
    const { required_sub_agents } = await analyse(
      'Look up the order, then send kites to Alpha and puzzles to Beta.',
    );
    expect(required_sub_agents.map(({ tools }) => tools)).toEqual([['look_order'], ['look_order']]);
  });

  it.each([
    'Alpha handles kites, refund requests and yoyos. Beta handles puzzles.',
    'If they want to pause or cancel their plan, send it to Alpha. Otherwise send it to Beta.',
    'Route these.\nAlpha: pay bill, book flight\nBeta: puzzles',
  ])('makes no tool of a topic in %j', async (request) => {
    expect(await analyse(request)).toMatchObject({ shape: 'router', required_tools: [] });
  });
});

it.each([
  ['Make an agent called Kite Sorter that sorts kites.', 'Kite Sorter'],
  ['Name: "Otto"\nSummarise each email.', 'Otto'],
  ['Kites go to Alpha.', undefined],
])('the name that %j gives is %s', (request, name) => {
  expect(givenName(request)).toBe(name);
});

describe('questions', () => {
  it.each(['Make me an agent', '', 'Create an agent called Otto.', 'Do whatever you think a florist needs.'])(
    'asks for the job of %j, and its own example settles it',
    async (request) => {
      const question = await questionOf(request);
      expect(question?.question).toContain('What should the agent do?');
      expect((await analyse(request, [question!.example!])).step_by_step_logic).toContain(question!.example);
    },
  );

  it('asks for destinations, and its own example settles it', async () => {
    const request = 'Send each ticket to the right team.';
    expect(await rulesOf(request, (await questionOf(request))!.example!)).toEqual({
      Billing: { about: ['invoices', 'refunds'] },
      Support: 'otherwise',
    });
    expect(Object.keys(await rulesOf(request, 'alpha: kites', 'beta: puzzles'))).toEqual(['Alpha', 'Beta']);
    expect(Object.keys(await rulesOf(request, 'alpha and beta'))).toEqual(['Alpha', 'Beta']);
    expect(await questionOf(request, ['no idea'])).toEqual(await questionOf(request));
  });

  it("asks for a panel's members, and its own example settles it", async () => {
    const request = 'I want a panel of experts to review my essays.';
    expect(Object.keys(await rulesOf(request, 'tone and logic'))).toEqual(['Tone', 'Logic']);
    const { required_sub_agents } = await analyse(request, [(await questionOf(request))!.example!]);
    expect(required_sub_agents.map(({ name }) => name)).toEqual(['Security', 'Style', 'Speed']);
  });
});

describe('any input', () => {
  it('is refused past the limit, with a remedy', async () => {
    await expect(readRequest('word '.repeat(3000), [], NOTHING)).rejects.toMatchObject({
      code: 'usage',
      hint: expect.stringContaining('Shorten'),
    });
  });

  it('keeps any quoted text, letter by letter, as the rule', async () => {
    const literals = fc.stringMatching(/^[\w#@:/.,?()-][\w #@:/.,?()-]{0,20}$/);
    const tests = fc.constantFrom('contains', 'starts with', 'ends with');
    const holds = fc.asyncProperty(literals, tests, async (literal, test) => {
      const request = `If the subject ${test} "${literal}", send it to Alpha. Otherwise send it to Beta.`;
      expect(await rulesOf(request)).toEqual({
        Alpha: { field: 'subject', [test.replace(' ', '_')]: literal },
        Beta: 'otherwise',
      });
    });
    await fc.assert(holds, { seed: 1, numRuns: 60 });
  });

  it('never gives two defaults, an empty name or an empty literal', async () => {
    const pieces =
      'if|otherwise|send it to|goes to|Alpha|Beta team|kites|contains|subject|"x"|""|,|.|:|->|(|)|\n|and|the rest|é|😀';
    const texts = fc
      .array(fc.constantFrom(...pieces.split('|')), { maxLength: 25 })
      .map((parts) => parts.join(' '));
    const holds = fc.asyncProperty(texts, async (text) => {
      const reading = await readRequest(text, [], NOTHING);
      const subAgents = 'analysis' in reading ? reading.analysis.required_sub_agents : [];
      expect(subAgents.filter(({ when }) => when === 'otherwise').length).toBeLessThan(2);
      expect(
        subAgents.flatMap(({ name, when }) => [name, ...Object.values(when ?? {}).flat()]),
      ).not.toContain('');
    });
    await fc.assert(holds, { seed: 1, numRuns: 150 });
  });
});
