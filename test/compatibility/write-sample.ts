// Uses Muster until it has stored something in each of its formats.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { answering, ROUTER, ROUTER_REQUEST, type Answers } from '../plastes/answers.ts';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import type { ScriptedReply } from '../support/scripted-model.ts';
import { jsonOf, movePaths, movePathsInJson, NEUTRAL_ROOT, rootOf } from './samples.ts';
import { addFormatsOf02 } from './write-sample-0-2.ts';

const SETTINGS = `format: 1
model: openai/scripted
agent: support-ticket-router
history: true
prices:
  openai/scripted: { input: 2, output: 8 }
`;

const BY_HAND = {
  'lookup.js': 'console.log(`Order ${process.argv[2]} has shipped.`);\n',
  'tools.json': '[{ "name": "track_parcel", "description": "Finds a parcel." }]\n',
  'tickets.csv': 'input\nSubject: Billing error\nSubject: Lost parcel\n',
  'agents/scribe.yaml': 'name: scribe\ninstruction: Write it down.\ntools: [write_file]\n',
};

const CLERK: Answers = {
  STEPS: 'Name: Clerk\nJob: Says where an order is.\nLook up the order by its number.\nSay where it is.',
  ACTIONS: 'lookup_order: Finds an order by its number.',
};

const LOOK_UP: (ScriptedReply | string)[] = [{ calls: [['lookup_order', { id: '7' }]] }, 'It has shipped.'];
const FINDING = { label: 'Short notice', description: 'Five days.', confidence: 0.8, severity: 'high' };
const ASSESSMENT = { json: { findings: [{ ...FINDING, signals: ['sig_001'] }] } };

async function writeAgents(box: Sandbox) {
  await box.model(answering(ROUTER));
  await jsonOf(box, 'new', ROUTER_REQUEST, '--no-test');
  await box.model(answering(CLERK));
  await jsonOf(box, 'new', 'Lookup an order by its number, and say where it is.', '--no-test');
  await box.model(answering({ ROLES: 'lawyer: Judges the terms.\naccountant: Judges the sums.' }));
  await jsonOf(
    box,
    'new',
    'A panel of a lawyer and an accountant reviews a lease.',
    '--name',
    'lease-review',
    '--no-test',
  );
  await jsonOf(
    box,
    'tools',
    'review',
    'lookup_order',
    '--command',
    'node ./lookup.js {id}',
    '--read-only',
    '--approve',
  );
}

async function installAgents(box: Sandbox) {
  const publish = (as: string) => jsonOf(box, 'publish', 'clerk', '--to', 'registry', '--as', as);
  // An update packs the record away, and a consent is a hash of it, so it must be neutral before either.
  const makeNeutral = () =>
    movePathsInJson(join(box.home, 'agents/shop-agent/.muster/install.json'), rootOf(box), NEUTRAL_ROOT);

  await publish('shop-agent@1.0.0');
  box.write({
    'agents/clerk/agent.yaml': box.read('agents/clerk/agent.yaml').replace('Say where', 'Tell where'),
  });
  await publish('shop-agent@1.1.0');
  await jsonOf(box, 'registry', 'add', 'team', 'registry');
  await jsonOf(box, 'install', 'shop-agent@1.0.0');
  makeNeutral();
  await jsonOf(box, 'update');
  makeNeutral();
  for (const name of ['shop-agent', 'default-agent'])
    appendFileSync((await jsonOf(box, 'which', name)).path, '# My edit\n');
}

async function runAgents(box: Sandbox) {
  await box.model([...LOOK_UP, ...LOOK_UP, 'You are welcome.', ASSESSMENT, ASSESSMENT]);
  await jsonOf(box, 'test', 'clerk', '--record', 'clerk.tape.json');
  await jsonOf(box, 'run', 'shop-agent', 'Where is order 7?', '--yes');
  await jsonOf(box, 'runs', 'continue', 'last', 'Thank you.');
  await jsonOf(box, 'run', 'lease-review', 'Rent is due within 5 days.');

  await box.model([{ calls: [['write_file', { path: 'note.txt', content: 'Call Ann.' }]] }]);
  await box.muster(['run', 'scribe', 'Call Ann.']);

  await box.model(({ last }) => `Answered ${last}`);
  await jsonOf(box, 'batch', 'support-ticket-router', 'tickets.csv', '--out', 'routed.csv', '--no-history');
}

export async function writeSample() {
  const box = sandbox(BY_HAND);
  box.write({ [join(box.home, 'settings.yaml')]: SETTINGS });
  await writeAgents(box);
  await installAgents(box);
  await addFormatsOf02(box);
  await runAgents(box);
  box.write({ 'completion.bash': (await box.muster(['completion', 'bash'])).stdout });
  movePaths(box, rootOf(box), NEUTRAL_ROOT);
  return box;
}
