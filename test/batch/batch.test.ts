import { rmSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test, vi } from 'vitest';
import { sandbox, type Sandbox } from '../support/sandbox.ts';
import type { SeenRequest } from '../support/scripted-model.ts';

const AGENT = { 'agents/a.yaml': 'name: a\ninstruction: Shout.' };
const shout = ({ last }: SeenRequest) => last.toUpperCase();
const rowsOf = (box: Sandbox) => parse(box.read('out.csv'), { columns: true }) as Record<string, string>[];
const BATCH = ['batch', 'a', 'in.csv', '--out', 'out.csv'];

test('keeps the order and the columns, records a failed row, and writes no formula', async () => {
  const box = sandbox({
    ...AGENT,
    'in.csv': '\ufeffid;Text;status\r\n007;slow;open\r\n8;"=sum(1;2)";\r\n9;bad;\r\n10;;x\r\n11;a;b;c\r\n',
  });
  await box.model((request) =>
    request.last === 'bad'
      ? { status: 400, text: 'Refused' }
      : { text: shout(request), delayMs: request.last === 'slow' ? 200 : 0 },
  );
  const run = await box.muster([...BATCH, '--column', 'text', '--json']);
  expect([run.code, run.json.completed, run.json.failed]).toEqual([1, 2, 3]);
  expect(rowsOf(box)).toMatchObject([
    { id: '007', input_status: 'open', status: 'completed', output: 'SLOW' },
    { Text: "'=sum(1;2)", output: "'=SUM(1;2)" },
    { status: 'failed', error: expect.stringContaining('Refused') },
    { error: 'Line 5 has nothing under "text".' },
    { error: 'Line 6 has more cells than the header.' },
  ]);
});

test('after a kill it goes on, and repeats no finished row and no finished call', async () => {
  const box = sandbox({
    'agents/a.yaml': 'name: a\ninstruction: x\ntools: [list_files]',
    'in.csv': 'input\none\ntwo\nthree\nthree\n',
  });
  let isFirstPass = true;
  const model = await box.model(({ body }) => {
    const input = body.messages[1].content;
    if (body.messages.length === 2) return { calls: [['list_files', {}]] };
    return input === 'one' && isFirstPass ? { hang: true } : input;
  });
  const killed = box.muster([...BATCH, '--concurrency', '2']);
  await vi.waitUntil(
    async () =>
      model.requests.length === 8 &&
      (await box.muster(['runs', '--json'])).json.filter(({ status }) => status === 'completed').length === 3,
    50_000,
  );
  killed.child.kill('SIGKILL');
  await killed;

  isFirstPass = false;
  expect((await box.muster(BATCH)).code).toBe(0);
  expect(rowsOf(box).map(({ output }) => output)).toEqual(['one', 'two', 'three', 'three']);
  expect(model.requests.length).toBe(9);
});

test('a second pass runs only what is new, and with --retry-failed what failed', async () => {
  const box = sandbox({ ...AGENT, 'in.jsonl': '{"input":"a"}\n{"input":"b"}\n' });
  const args = ['batch', 'a', 'in.jsonl', '--out', 'out.jsonl', '-c', '1'];
  await box.model([shout, ' ', shout, shout]);
  await box.muster(args);
  box.write({ 'in.jsonl': `"new"\n${box.read('in.jsonl')}` });
  expect((await box.muster(args)).stdout).toBe('2 completed, 1 failed (2 from an earlier pass): out.jsonl\n');
  expect((await box.muster([...args, '--retry-failed'])).code).toBe(0);
  expect(
    box
      .read('out.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).output),
  ).toEqual(['NEW', 'A', 'B']);

  box.write({ 'agents/a.yaml': 'name: a\ninstruction: Whisper.' });
  expect(await box.muster(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('--restart') });
});

test('an approval stops the batch instead of failing every row', async () => {
  const box = sandbox({
    'agents/a.yaml': 'name: a\ninstruction: x\ntools: [write_file]',
    'in.csv': 'input\none\n',
  });
  await box.model([{ calls: [['write_file', { path: 'x.txt', content: 'x' }]] }, 'Written.']);
  expect((await box.muster(BATCH)).code).toBe(4);
  await box.muster([...BATCH, '--yes']);
  expect(rowsOf(box)).toMatchObject([{ output: 'Written.' }]);
});

test.each([
  [{ 'in.csv': 'id,inptu\n1,x' }, BATCH, '--column "inptu"'],
  [{ 'in.csv': 'input\nx', 'out.csv': 'precious' }, BATCH, 'exists, and no batch'],
  [{ 'in.csv': 'input\nx' }, ['batch', 'a', 'in.csv', '--out', 'in.csv', '--restart'], 'replace the input'],
  [{ 'in.csv': 'id,input\n1,fine\n2,"never closed\n' }, BATCH, 'line 3'],
])('refuses %j before any model call', async (files, args, message) => {
  const box = sandbox({ ...AGENT, ...files });
  await box.model([]);
  expect(await box.muster(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  for (const [name, content] of Object.entries(files)) expect(box.read(name)).toBe(content);
});

test('--watch takes files as they arrive, and keeps the results of those that have left', async () => {
  const box = sandbox({ ...AGENT, 'inbox/1.eml': 'first', 'inbox/.hidden': 'no', 'inbox/out.csv': '' });
  const model = await box.model(['one', 'two']);
  const args = ['batch', 'a', 'inbox', '--out', 'inbox/out.csv'];
  const watching = box.muster([...args, '--watch']);
  await vi.waitUntil(() => model.requests.length === 1, 50_000);
  box.write({ 'inbox/2.eml': 'second' });
  await vi.waitUntil(() => box.read('inbox/out.csv').includes('two'), 50_000);
  watching.child.kill('SIGINT');
  await watching;
  rmSync(box.path('inbox/1.eml'));
  await box.muster(args);
  expect(box.read('inbox/out.csv')).toMatch(/^file,.*\n1\.eml,completed,one,.*\n2\.eml,completed,two,.*\n$/);
});

test('an empty file is called empty', async () => {
  const box = sandbox({ 'a.yaml': 'name: a\ninstruction: Answer.', 'in.csv': '' });
  const { code, stderr } = await box.muster(['batch', 'a.yaml', 'in.csv', '--out', 'out.csv']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('in.csv is empty.')]);
});

test("the output of one batch can be another's input, and loses no column", async () => {
  const box = sandbox({
    'a.yaml': 'name: a\ninstruction: Answer.',
    'in.csv': 'input,input_status,status\nHello,open,completed\n',
  });
  await box.model(() => 'Hi.');
  for (const out of ['out.jsonl', 'out.csv']) await box.muster(['batch', 'a.yaml', 'in.csv', '--out', out]);
  expect(JSON.parse(box.read('out.jsonl'))).toMatchObject({
    input_status: 'open',
    input_input_status: 'completed',
  });
  expect(box.read('out.csv')).toMatch(/^input,input_status,input_input_status,status,/);
});
