import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { historyFile } from '../../src/history/database.ts';
import { sandbox } from '../support/sandbox.ts';
import { appIn, PROJECT, say } from './support.ts';

test('a run is stored with its result and its events in order', async () => {
  const box = sandbox(PROJECT);
  await box.model([{ calls: [['look', { at: 'sky' }]] }, 'Blue.']);
  const app = appIn(box);
  const { messages, ...result } = await app.run(await app.plan('./a.yaml'), say('What\0\ncolour?'), {
    id: 'one',
  });

  expect(await app.history.get('one')).toMatchObject({
    status: 'completed',
    input_preview: 'What colour?',
    result,
  });
  expect(await app.history.conversation('one')).toEqual(messages);
  const events = await app.history.events('one');
  expect(events.map(({ event }) => event.type).join(' ')).toBe(
    'agent_started model_started model_finished tool_started tool_finished model_started model_finished agent_finished',
  );
  expect(await app.history.events('one', events[5]?.seq)).toEqual(events.slice(6));
  await expect(app.run(await app.plan('./a.yaml'), say('Again'), { id: 'one' })).rejects.toMatchObject({
    code: 'already_exists',
  });
  await expect(app.history.events('two')).rejects.toMatchObject({ code: 'run_not_found' });
});

test('runs are listed newest first, by agent and in pages', async () => {
  const box = sandbox({ ...PROJECT, 'b.yaml': 'name: b\ninstruction: Help.' });
  await box.model(() => 'Yes.');
  const app = appIn(box);
  for (const id of ['a1', 'b2', 'a3', 'a4'])
    await app.run(await app.plan(`./${id[0]}.yaml`), say('Hi'), { id });
  await app.run(await app.plan('./a.yaml'), say('Hi'), { record: false });
  const ids = async (options = {}) => (await app.history.list(options)).map(({ run_id }) => run_id);

  expect(await ids()).toEqual(['a4', 'a3', 'b2', 'a1']);
  expect(await ids({ limit: 2, before: 'a4' })).toEqual(['a3', 'b2']);
  expect(await ids({ agent: 'a', before: 'a3' })).toEqual(['a1']);
});

test('a run that stopped for an approval is resumed, by one caller only', async () => {
  const box = sandbox(PROJECT);
  await box.model([{ calls: [['pay', { sum: 5 }]] }, { text: 'Paid.', delayMs: 50 }]);
  const app = appIn(box);
  const { run_id, error } = await app.run(await app.plan('./a.yaml'), say('Pay'));
  expect(error?.code).toBe('needs_approval');

  const both = [1, 2].map(() =>
    app.resume(run_id, { approve: () => true }).then(
      ({ output }) => output,
      ({ code }) => code,
    ),
  );
  expect(new Set(await Promise.all(both))).toEqual(new Set(['Paid.', 'already_exists']));
  expect(await app.resume(run_id)).toMatchObject({ run_id, output: 'Paid.' });
  expect(await app.replay(run_id)).toMatchObject({ status: 'completed', output: 'Paid.' });
  expect(box.read('paid.txt')).toBe('{"sum":5}\n');
});

test('a turn of a conversation stores only its own part, and keeps the earlier ones from pruning', async () => {
  const box = sandbox(PROJECT);
  await box.model(['One.', 'Two.', 'Three.', 'Other.']);
  const app = appIn(box);
  const plan = await app.plan('./a.yaml');
  const first = await app.run(plan, say('1'), { id: 'first' });
  await app.run(plan, say('2'), { id: 'second', history: first.messages });
  const history = await app.history.conversation('second');
  const third = await app.run(plan, say('3'), { id: 'third', history });

  const stored = await app.history.get('third');
  expect([stored?.follows, stored?.setup.history]).toEqual(['second', undefined]);
  expect(await app.history.prune({ keep: 1 })).toBe(0);
  expect(await app.history.conversation('third')).toEqual(third.messages);

  history.pop();
  const edited = await app.run(plan, say('4'), { id: 'edited', history });
  expect(await app.history.prune({ keep: 1 })).toBe(3);
  expect(await app.history.conversation('edited')).toEqual(edited.messages);
});

test('many processes write at once to a new store, which is private', async () => {
  const box = sandbox(PROJECT);
  await box.model(() => 'Yes.');
  const runs = await Promise.all(Array.from({ length: 6 }, () => box.muster(['run', './a.yaml', 'Hi'])));

  expect(runs.map(({ stderr }) => stderr).join('')).toBe('');
  expect((await appIn(box).history.list()).map(({ status }) => status)).toEqual(Array(6).fill('completed'));
  const folder = join(box.home, 'history');
  const shared = ['.', ...readdirSync(folder)].filter((name) => statSync(join(folder, name)).mode & 0o077);
  if (process.platform !== 'win32') expect(shared).toEqual([]);
});

test('a run waits for a writer that holds the lock, and loses nothing', async () => {
  const box = sandbox(PROJECT);
  await box.model([
    () => {
      const other = new Libsql(historyFile(box.home), { timeout: 1000 });
      other.exec('BEGIN IMMEDIATE');
      setTimeout(() => other.exec('COMMIT'), 200);
      return { calls: [['look', { at: 'sky' }]] };
    },
    'Blue.',
  ]);
  const app = appIn(box);
  const { run_id } = await app.run(await app.plan('./a.yaml'), say('Hi'));

  expect(app.warnings).toEqual([]);
  expect(await app.history.events(run_id)).toHaveLength(8);
});

test.each([
  ['newer', /newer Muster/, (file: string) => new Libsql(file).exec('PRAGMA user_version = 99')],
  ['damaged', /not a database/, (file: string) => writeFileSync(file, 'Not SQLite. '.repeat(100))],
  ['unwritable', /cannot be used/, (file: string) => mkdirSync(file)],
])('a store that is %s warns once, and runs go on', async (_, problem, spoil) => {
  const box = sandbox(PROJECT);
  await box.model(() => 'Yes.');
  mkdirSync(join(box.home, 'history'), { recursive: true });
  spoil(historyFile(box.home));
  const app = appIn(box);
  const plan = await app.plan('./a.yaml');

  for (const text of ['1', '2']) expect((await app.run(plan, say(text))).output).toBe('Yes.');
  expect(app.warnings).toEqual([expect.stringMatching(problem)]);
  await expect(app.history.list()).rejects.toMatchObject({ code: 'history_unavailable' });
});

test('the flag, the variable and the setting each turn the history off, and tests stay out of it', async () => {
  const box = sandbox({
    'a.yaml': 'name: a\ninstruction: Help.\ntests: [{ input: Hi, expect: { contains: "Yes" } }]',
  });
  await box.model(() => 'Yes.');
  const runs = [
    await box.muster(['run', './a.yaml', 'Hi', '--no-history']),
    await box.muster(['run', './a.yaml', 'Hi'], { env: { MUSTER_HISTORY: 'off' } }),
    await box.muster(['test', './a.yaml']),
  ];
  box.write({ [join(box.home, 'settings.yaml')]: 'history: false' });
  runs.push(await box.muster(['run', './a.yaml', 'Hi']));

  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(existsSync(join(box.home, 'history'))).toBe(false);
});
