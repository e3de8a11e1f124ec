import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ScriptedReply } from '../support/scripted-model.ts';
import { eventually } from '../unattended/support.ts';
import { served, WRITE } from './support.ts';

const JURY = { 'agents/jury.yaml': 'kind: panel\nname: jury\nmembers: [echo]\n' };
const FINDING = { label: 'Short notice', description: 'Five days.', confidence: 0.8, severity: 'high' };
const ASSESSMENT = { json: { findings: [{ ...FINDING, signals: ['sig_001'] }] } };

test("a report is served in each format, and a run's text stays text in it", async () => {
  const { get, post } = await served([ASSESSMENT, '<script>alert(1)</script>\n```'], [], {}, JURY);
  const idOf = async (agent: string) =>
    (await post('/api/runs', { agent, input: 'Pay in 5 days.', wait: true })).json.run_id;
  const [panel, chat] = [await idOf('jury'), await idOf('echo')];
  const report = (id: string, query = '') => get(`/api/runs/${id}/report${query}`);
  expect((await report(panel, '?format=sarif')).json.runs[0].results).toHaveLength(1);
  expect((await report(panel, '?format=md')).text).toContain('## 1. Short notice');
  const page = await report(chat);
  expect([page.headers['content-type'], page.text.includes('<script>')]).toEqual([
    'text/html; charset=utf-8',
    false,
  ]);
  expect(page.headers['content-security-policy']).toContain('sandbox');
  expect((await report(chat, '?format=md')).text).toContain('````text\n<script>');
  const refused = [
    await report(chat, '?format=sarif'),
    await report(chat, '?format=pdf'),
    await report('absent'),
  ];
  expect(refused.map(({ status }) => status)).toEqual([400, 400, 404]);
});

test('after a report, a question is answered from it, and new material is judged', async () => {
  const { box, model, post } = await served(
    [ASSESSMENT, 'Because.', 'Yes.', ASSESSMENT, 'From the terminal.'],
    [],
    {},
    JURY,
  );
  const turn = async (input: string, follows?: string) =>
    (await post('/api/runs', { agent: 'jury', input, follows, wait: true })).json;
  const first = await turn('Pay in 5 days. '.repeat(400));
  const second = await turn('Why?', first.run_id);
  const third = await turn('Sure?', second.run_id);
  expect([second.output, third.output]).toEqual(['Because.', 'Yes.']);
  const [, material, ...rest] = model.requests[2].body.messages.map(
    ({ content }: { content: string }) => content,
  );
  expect([material.length, rest]).toEqual([
    2000,
    [expect.stringContaining('Short notice'), 'Why?', 'Because.', 'Sure?'],
  ]);
  expect((await turn('Pay at once.\nNo refunds.', third.run_id)).output.findings).toHaveLength(1);
  expect((await box.muster(['runs', 'continue', first.run_id, 'Why?'])).stdout).toBe('From the terminal.\n');
});

test.each<[NonNullable<ScriptedReply['calls']>[0], RegExp, string?]>([
  [
    ['edit_file', { path: 'a.txt', old_text: 'one', new_text: 'two' }],
    /changes the file a.txt/,
    '-one\n+two\n password=[redacted]',
  ],
  [
    ['edit_file', { path: 'a.txt', old_text: 'absent', new_text: 'two' }],
    /and fail: old_text does not occur/,
  ],
  [['write_file', { path: '../outside.txt', content: 'x' }], /and fail: .* is outside the working folder/],
  [['shell', { command: 'ls' }], /runs this command in a shell/],
])('%j is explained before it is approved', async (call, summary, diff) => {
  const { get, post } = await served(
    [{ calls: [call] }],
    [],
    {},
    {
      'agents/coder.yaml': 'name: coder\ninstruction: Code.\ntools: [edit_file, write_file, shell]\n',
      'a.txt': 'one\npassword=hunter2hunter2\n',
      '../outside.txt': 'Not for callers.',
    },
  );
  const [{ run_id, approval_id }] = (await post('/api/runs', { agent: 'coder', input: 'Go', wait: true }))
    .json.waiting_for;
  expect((await get(`/api/runs/${run_id}/approvals/${approval_id}`)).json).toEqual({
    summary: expect.stringMatching(summary),
    diff: diff && expect.stringContaining(diff),
    input_preview: 'Go',
  });
});

test('a run that waited, failed and was resumed is told as two attempts, and a decline once', async () => {
  const { post, start, state, events } = await served([WRITE, { status: 400, text: 'No' }, 'Fine.']);
  const id = await start('writer');
  const { approval_id } = await eventually(
    async () => (await state(id)).approvals[0] ?? Promise.reject(new Error('Not yet')),
  );
  await post(`/api/runs/${id}/approvals/${approval_id}`, { approve: false });
  await events(id);
  await post(`/api/runs/${id}/resume`);
  const told = (await events(id)).map(({ type }) => type).filter((type) => /^(agent|tool|run)_/.test(type));
  expect(told.join(' ')).toBe(
    'agent_started tool_declined agent_finished agent_started agent_finished run_finished',
  );
});

test('files stay with their run, without their secrets, until it is pruned', async () => {
  const { box, post, stop } = await served(['Seen.'], [], { SHOP_TOKEN: 'a-secret-of-the-shop' });
  const files = [{ name: 'logs/app.log', content: 'Sent a-secret-of-the-shop.' }];
  const { run_id } = (await post('/api/runs', { agent: 'writer', files, wait: true })).json;
  await stop();
  const uploads = join(box.home, 'history', 'uploads');
  expect(readFileSync(join(uploads, run_id, 'logs', 'app.log'), 'utf8')).toBe('Sent [redacted].');
  await box.muster(['runs', 'prune', '--all']);
  expect(readdirSync(uploads)).toEqual([]);
});
