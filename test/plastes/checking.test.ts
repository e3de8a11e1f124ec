// A model's answer counts only when code finds it in the request.
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { analyseWithModel } from '../../src/plastes/model/analyse.ts';
import { readRequest } from '../../src/plastes/reader/read-request.ts';
import { isLiteral } from '../../src/plastes/rules.ts';
import { sandbox } from '../support/sandbox.ts';
import { startScriptedModel } from '../support/scripted-model.ts';
import {
  answering,
  NOTE_TAKER,
  NOTES_REQUEST,
  ROUTER_REQUEST,
  TONE_REQUEST,
  TONE_ROUTER,
} from './answers.ts';
import { generateIn } from './generating.ts';

const searchTools = async () => [];

async function analysed(words: string, answer: () => string[]) {
  const proposal = await readRequest(words, [], { searchTools });
  return {
    proposal,
    result: await analyseWithModel({ ask: async () => answer(), words, searchTools }, proposal),
  };
}

test.each([ROUTER_REQUEST, TONE_REQUEST, NOTES_REQUEST, 'Make me an agent', 'Post each joke to #fun.'])(
  'a model that talks nonsense does no worse than the reader: %s',
  async (words) => {
    const line = fc.oneof(
      fc.string(),
      fc.constantFrom('Zebra: about stripes', 'zap_it: Zaps a zebra.', 'Name: ?'),
    );
    const essentials = (reading: Awaited<ReturnType<typeof readRequest>>) =>
      'analysis' in reading
        ? [
            reading.analysis.required_sub_agents.map(({ name, when }) => [name, when]),
            reading.analysis.required_tools,
          ]
        : 'a question';
    const property = fc.asyncProperty(
      fc.infiniteStream(fc.array(line, { maxLength: 3 })),
      async (answers) => {
        const { proposal, result } = await analysed(words, () => answers.next().value);
        expect(essentials(result)).toEqual(essentials(proposal));
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 25 });
  },
);

test('a literal condition is a rule whatever the model says, also beside one that only a model can judge', async () => {
  const box = sandbox();
  await box.model(
    answering({ RECIPIENTS: 'Legal: about lawsuits\nAudit: amount is over 500\nReception: the rest' }),
  );
  const request =
    'If the subject contains "Summons", send it to Legal. Claims over 500 go to Audit. The rest go to Reception.';
  const { sub_agents, files } = await generateIn(box, request);
  expect(sub_agents.map(({ when }) => when)).toEqual([
    { field: 'subject', contains: 'Summons' },
    undefined,
    undefined,
  ]);
  expect(parse(box.read(files[0])).call_first).toBe(true);
});

test('the model reads a literal condition that the reader cannot, and may not invent one', async () => {
  const box = sandbox();
  const RECIPIENTS =
    'Buchhaltung: subject contains "Rechnung"\nVertrieb: text contains "Angebot"\nEmpfang: the rest';
  await box.model(answering({ RECIPIENTS }));
  const request =
    'Steht "Rechnung" im Betreff, bekommt es die Buchhaltung. Verkauf macht der Vertrieb, alles andere der Empfang.';
  const [accounts, sales, rest] = (await generateIn(box, request)).sub_agents;
  expect(accounts.when).toEqual({ field: 'subject', contains: 'Rechnung' });
  expect(isLiteral(sales.when)).toBe(false);
  expect(rest).toMatchObject({ name: 'empfang-agent', when: 'otherwise' });
});

test('an answer of no use is a warning', async () => {
  const box = sandbox();
  await box.model(answering({ RECIPIENTS: '{"Escalations": "angry", "Helpdesk": "calm"}' }));
  const { warnings, sub_agents } = await generateIn(box, TONE_REQUEST);
  expect(sub_agents).toHaveLength(2);
  expect(warnings).toContainEqual(expect.stringContaining('of no use'));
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

test.each([
  'Flag any that say "overdue".',
  'Show it to Marguerite.',
  'Keep the meeting summary under 80 words.',
  'Leave out gossip and private remarks.',
])("a step that the model loses is restored in the user's words: %s", async (sentence) => {
  const box = sandbox();
  await box.model(answering(NOTE_TAKER));
  const { files } = await generateIn(box, `${NOTES_REQUEST}. ${sentence}`);
  expect(parse(box.read(files[0])).instruction).toBe(
    `1. Summarise the meeting transcript.\n2. ${sentence}\n`,
  );
});

test('a channel, a sheet and a stranger are no sub-agents, whatever the model says', async () => {
  const box = sandbox();
  await box.model(answering({ RECIPIENTS: 'sales: about deals\nOrders sheet: the rest\nLegal: about law' }));
  const { sub_agents, tools } = await generateIn(
    box,
    'Post each deal to #sales. Add it to the Orders sheet.',
  );
  expect(sub_agents).toEqual([]);
  expect(tools).toHaveLength(2);
});

test('the values of a form are no sub-agents', async () => {
  const box = sandbox();
  await box.model(answering({ RECIPIENTS: 'Formal: about tone\nDutch: about language', WORK: 'not stated' }));
  await expect(generateIn(box, 'Tone: Formal\nLanguage: Dutch')).rejects.toThrow('Plastes asked');
});

test('what only reads the input, writes or hands work on gets no tool', async () => {
  const box = sandbox();
  const ACTIONS = [
    'read_subject: Reads the subject line of the email.',
    'summarise: Summarises the complaint.',
    'pass_on: Sends the complaint to Escalations.',
    'verify_vat: Verifies the VAT number.',
  ].join('\n');
  await box.model(answering({ ...TONE_ROUTER, ACTIONS }));
  const more =
    'Read the subject line of the email. Summarise the complaint. Escalations verifies the VAT number.';
  const { tools, analysis } = await generateIn(box, `${TONE_REQUEST} ${more}`);
  expect(tools.map(({ name }) => name)).toEqual(['verify_vat']);
  expect(analysis.required_sub_agents.map((one) => one.tools)).toEqual([['verify_vat'], []]);
});

test('an app that no tool reaches is put to the model by name', async () => {
  const box = sandbox();
  const USE_OF = (text: string) =>
    text.endsWith('Place: Zendesk') ? 'create_ticket: Creates a ticket in Zendesk.' : '';
  await box.model(
    answering({
      RECIPIENTS: 'none',
      WORK: 'jede Beschwerde kurz fassen',
      ACTIONS: 'none',
      USE_OF,
      STEPS: 'Jede Beschwerde kurz fassen.',
    }),
  );
  const { tools } = await generateIn(box, 'Jede Beschwerde kurz fassen, dazu ein Ticket bei Zendesk anlegen');
  expect(tools).toEqual([{ name: 'create_ticket', status: 'needs_review', ready: false }]);
});

test('a place that is still unreached after that is a warning', async () => {
  const box = sandbox();
  await box.model(answering({ ...NOTE_TAKER, ACTIONS: 'none', USE_OF: 'nothing' }));
  const { warnings } = await generateIn(box, `${NOTES_REQUEST}. A copy for Notion.`);
  expect(warnings).toEqual([expect.stringContaining('speaks of Notion')]);
});

test('a step that may need a tool, and got none, is named', async () => {
  const box = sandbox();
  await box.model(answering({ ...NOTE_TAKER, ACTIONS: 'none' }));
  const { analysis } = await generateIn(box, `${NOTES_REQUEST}. Ring the bell.`);
  expect(analysis.assumptions).toEqual([expect.stringContaining('"Ring the bell"')]);
});

test.each([
  ['Make me an agent', 'not stated', 'What should the agent do?'],
  ['A panel that judges business plans', 'judges business plans', 'From which points of view'],
  ['Take the stuff and do the thing', 'do the thing', 'What should the agent do?'],
  ['Route parcels claims to the right team', 'Route parcels claims to the right team', 'Who should get'],
])('a request with no job becomes a question: %s', async (request, WORK, question) => {
  const box = sandbox();
  await box.model(answering({ RECIPIENTS: 'none', WORK }));
  await expect(generateIn(box, request)).rejects.toThrow(`Plastes asked: ${question}`);
});
