import { WRITE } from '../server/support.ts';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { answering, ROUTER, ROUTER_REQUEST } from '../plastes/answers.ts';
import type { Script } from '../support/scripted-model.ts';
import { commandsIn } from './commands.ts';
import { keysInValue } from './keys.ts';
import { expectPromised } from './promise.ts';
import { openSample, RELEASES } from './samples.ts';

/** `mcp` speaks its protocol, those of `agents` are other names for commands, and the rest need a Temporal server. */
const NOT_RUN = /^muster (mcp|agents (list|install|uninstall|sync)|worker|attach)$/;

const FINDING = { label: 'A', description: 'B', confidence: 0.8, severity: 'high', signals: ['sig_001'] };
const ASSESSMENT = { json: { findings: [{ ...FINDING, subject: 'rent', quote: 'Rent is due' }] } };
const EDIT = { CHANGE_KIND: 'replace', REWRITE: '1: Write it down neatly.' };
const LOOK_UP: Script = [{ calls: [['lookup_order', { id: '7' }]] }, 'Shipped.'];

/** In order, on the latest sample: a command, its arguments, its exit code, and what the model says. */
const STEPS: [command: string, args: string[], code?: number, script?: Script][] = [
  ['doctor', []],
  ['completion', ['bash']],
  ['list', []],
  ['which', ['shop-agent']],
  ['which', ['no-such-agent'], 3],
  ['validate', ['clerk', 'tool_library.yaml']],
  ['validate', ['broken.yaml'], 2],
  ['runs list', []],
  ['runs resume', ['last', '--yes'], 0, ['Written.']],
  ['runs replay', ['last']],
  ['runs show', ['last', '--events']],
  ['runs continue', ['last', 'Thanks.'], 0, ['Welcome.']],
  ['run', ['scribe', 'Note it twice.'], 4, [WRITE]],
  ['approvals', []],
  ['approve', ['last'], 4, [WRITE]],
  ['decline', ['last', '--reason', 'Once will do.'], 0, ['Noted.']],
  ['runs stop', ['last']],
  ['deliveries list', ['--all']],
  ['deliveries retry', []],
  ['runs prune', ['--all']],
  ['run', ['lease-review', 'Rent is due within 5 days.'], 0, [ASSESSMENT, ASSESSMENT]],
  ['run', ['clerk', 'Hello'], 1, [{ status: 400, text: 'Refused.' }]],
  ['run', ['broken.yaml', 'Hello'], 2],
  ['test', ['clerk'], 0, LOOK_UP],
  ['batch', ['support-ticket-router', 'tickets.csv', '--out', 'routed.csv']],
  ['new', [ROUTER_REQUEST, '--name', 'desk', '--try', 'Subject: Billing'], 0, answering(ROUTER, ['Paid.'])],
  ['new', [ROUTER_REQUEST, '--name', 'draft', '--dry-run'], 0, answering(ROUTER)],
  [
    'new',
    ['Read the subject line of the file mail.eml, and translate it.', '--dry-run'],
    0,
    answering({ ACTIONS: 'read_email_subject: Reads the subject line of the file.' }),
  ],
  ['new', ['Route our tickets'], 4, answering({ CLARIFY: 'To whom?\nBilling\nSales' })],
  ['edit', ['scribe', 'write neatly', '--yes'], 0, answering(EDIT)],
  ['teach', ['support-ticket-router', 'labelled.csv']],
  ['teach', ['scribe', 'labelled.csv', '--dry-run'], 0, () => 'Billing'],
  ['new', ['Route our mail', '--examples', 'labelled.csv', '--name', 'mail']],
  ['agents rename', ['mail', 'desk', '--replace']],
  ['agents remove', ['desk']],
  ['agents restore', []],
  ['agents restore', ['desk']],
  ['login', ['no-such-agent'], 3],
  ['logout', ['https://no-login.example.com/mcp']],
  ['tools add', ['--from', 'tools.json']],
  ['tools list', []],
  ['tools search', ['order', '--words-only']],
  ['tools review', []],
  [
    'tools review',
    ['track_parcel', '--command', 'node ./lookup.js {id}', '--try', '{"id":"7"}', '--approve'],
  ],
  ['export', ['support-ticket-router', '--to', 'cagent', '--out', 'exported', '--dry-run']],
  ['import', ['.claude/agents/tester.md', '--dry-run']],
  ['search', ['--registry', 'team']],
  ['rollback', ['shop-agent']],
  ['update', ['--dry-run']],
  ['uninstall', ['shop-agent']],
  ['install', ['shop-agent']],
  ['publish', ['clerk', '--to', 'registry']],
  ['registry add', ['other', 'registry', '--token-env', 'OTHER_TOKEN']],
  ['registry list', []],
  ['registry remove', ['other']],
];

test('every command is among the steps', () => {
  const covered = [...STEPS.map(([command]) => `muster ${command}`), 'muster serve'];
  const missing = [...commandsIn(createProgram())]
    .filter(([name, { commands }]) => commands.length === 0 && !covered.includes(name) && !NOT_RUN.test(name))
    .map(([name]) => name);
  expect(missing).toEqual([]);
});

test('the keys that --json prints', { timeout: 180_000 }, async () => {
  const box = openSample(RELEASES.at(-1)!);
  box.write({
    'labelled.csv':
      'text,label\nA fee,Billing\nA late fee,Billing\nHello,General Support\nHello all,General Support\n',
    'broken.yaml': 'name: broken\ninstructions: Nothing.\n',
    '.claude/agents/tester.md': '---\nname: tester\ndescription: Tests.\ncolor: red\n---\nTest it.\n',
  });

  const entries: string[] = [];
  for (const [command, args, expected = 0, script = []] of STEPS) {
    await box.model(script);
    const result = await box.muster([...command.split(' '), ...args, '--json']);
    expect(result.code, `${command}: ${result.stderr}`).toBe(expected);
    entries.push(...keysInValue(result.json, `${command} `));
  }
  const [line] = await once(box.muster(['serve', '--port', '0', '--json']).child.stdout, 'data');
  entries.push(...keysInValue(JSON.parse(line), 'serve '));
  await expectPromised('json-keys', entries);
});
