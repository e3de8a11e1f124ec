// What the history costs: a listing with 100,000 runs stored, and recording against the same run without it.
import { table } from '../src/cli/columns.ts';
import { join } from 'node:path';
import { Database, historyFile } from '../src/history/database.ts';
import { CLI } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { inTurns, measureNode, scratchFolder, type Cost } from './support/measure.ts';

const [rounds = 5] = process.argv.slice(2).map(Number);
const FINDING = {
  label: 'A fault',
  description: 'Why.',
  confidence: 0.6,
  severity: 'low',
  signals: ['sig_001'],
};

function panelOf(size: number): string {
  const members = Array.from(
    { length: size },
    (_, index) => `  - { name: m${index}, agent: ./member.yaml }\n`,
  );
  return `kind: panel\nname: panel\nquorum: ${size}\nconcurrency: 1000\nmembers:\n${members.join('')}`;
}

const cwd = scratchFolder({
  'looker.yaml': 'name: looker\ninstruction: Look.\ntools: [read_file]\nlimits: { steps: 500 }',
  'note.txt': 'A note.',
  'member.yaml': 'name: member\ninstruction: Find faults.',
  '1000.yaml': panelOf(1000),
  '10000.yaml': panelOf(10_000),
});
// The looker's input is the number of tool calls to make.
const model = await startScriptedModel(
  ({ tools, body }) => {
    if (tools.length === 0) return { json: { findings: [FINDING] } };
    const isDone = body.messages.length / 2 > Number(body.messages[1].content);
    return isDone ? 'Seen.' : { calls: [['read_file', { path: 'note.txt' }]], usage: [10, 5] };
  },
  { keepRequests: false },
);
const muster =
  (home: string, ...args: string[]) =>
  (): Promise<Cost> =>
    measureNode([CLI, ...args], { cwd, env: { ...model.env, MUSTER_HOME: join(cwd, home) } });

/** One real run, and copies of all its rows. */
async function fill(home: string, count: number): Promise<void> {
  await muster(home, 'run', './looker.yaml', '1')();
  const database = new Database(historyFile(join(cwd, home)));
  database.exec(`
    WITH RECURSIVE copies (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < ${count})
    INSERT INTO runs SELECT n, id || n, agent, status, started_at, seen_at, owner, preview,
      input_tokens, output_tokens, error_code, plan_hash, follows FROM copies, runs WHERE number = 1;
    INSERT INTO setups SELECT number, setup FROM runs, setups WHERE run = 1 AND number > 1;
    INSERT INTO results SELECT number, result, turn FROM runs, results WHERE run = 1 AND number > 1;
    INSERT INTO journal SELECT number, first, entries FROM runs, journal WHERE run = 1 AND number > 1;`);
  database.all('PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
}

const rows = [['', 'time', '', 'CPU', '', 'peak memory']];
async function compare(
  what: string,
  times: number,
  ours: () => Promise<Cost>,
  base: () => Promise<Cost>,
): Promise<void> {
  const costs = await inTurns(times, { ours, base });
  const pair = (key: keyof Cost, unit: string): string =>
    `${costs.ours[key].toFixed(0)} / ${costs.base[key].toFixed(0)} ${unit}`;
  const ratio = (key: keyof Cost): string => `${(costs.ours[key] / costs.base[key]).toFixed(2)}x`;
  rows.push([
    what,
    pair('ms', 'ms'),
    ratio('ms'),
    pair('cpuMs', 'ms'),
    ratio('cpuMs'),
    pair('peakMiB', 'MiB'),
  ]);
}
const recording = (what: string, times: number, ...args: string[]): Promise<void> =>
  compare(
    `${what}: recorded / not`,
    times,
    muster('few', 'run', ...args),
    muster('few', 'run', ...args, '--no-history'),
  );

await fill('few', 100);
await fill('many', 100_000);
await compare(
  'runs: 100,000 stored / 100 (target 1.5x)',
  rounds * 3,
  muster('many', 'runs'),
  muster('few', 'runs'),
);
await recording('one tool call', rounds * 3, './looker.yaml', '1');
await recording('200 steps', rounds, './looker.yaml', '199');
await recording('1,000 members', rounds, './1000.yaml', 'A text.');
await recording('10,000 members', 1, './10000.yaml', 'A text.');
await model.close();
console.log(table(rows));
