// The page's list of runs and its filters, through the server, with 100,000 runs stored against 100.
import { join } from 'node:path';
import { table } from '../src/cli/columns.ts';
import { Database, historyFile } from '../src/history/database.ts';
import { addressOf } from '../test/server/start.ts';
import { startCli } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { median, scratchFolder } from './support/measure.ts';

const [rounds = 200] = process.argv.slice(2).map(Number);
const SUBJECTS = ['refund', 'parcel', 'invoice', 'password', 'warranty'];
/** What is rare is among the oldest 100 runs, where a walk from the newest would come last. */
const QUERIES = [
  '',
  'agent=desk',
  'agent=rare',
  'status=completed',
  'status=failed',
  'status=interrupted',
  'agent=rare&status=failed',
  'q=order',
  'q=refund+order',
  'q=order+1000042',
  'q=nowhere',
  'q=order&agent=rare',
  'q=order&status=failed',
];

const cwd = scratchFolder({ 'agents/desk.yaml': 'name: desk\ninstruction: Help.' });
const model = await startScriptedModel(() => 'Thank you. We have looked into it, and will write again soon.');

/** One real run, and copies of it with other inputs, agents and ends. */
async function serverWith(count: number): Promise<{ url: string; stop: () => void }> {
  const env = { ...model.env, MUSTER_HOME: join(cwd, `home-${count}`) };
  await startCli(['run', 'desk', 'Hello'], { cwd, env });
  const database = new Database(historyFile(env.MUSTER_HOME));
  database.exec(`
    WITH RECURSIVE copies (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < ${count})
    INSERT INTO runs SELECT n, id || n, iif(n <= 100 AND n % 3 = 0, 'rare', agent), iif(n <= 100 AND n % 4 = 0, 'failed', status),
      started_at + n, seen_at + n, owner,
      'A question about the ' || ('${JSON.stringify(SUBJECTS)}' ->> (n % 5)) || ' for my order ' || (1000000 + n),
      input_tokens, output_tokens, error_code, plan_hash, follows FROM copies, runs WHERE number = 1;
    INSERT INTO setups SELECT number, json_set(setup, '$.input.text', preview) FROM runs, setups WHERE run = 1 AND number > 1;`);
  // One at a time, as runs end, so that the index of words is in as many pieces as a real one.
  const { result = '', turn = '' } = database.all<Record<string, string>>('SELECT * FROM results')[0] ?? {};
  for (let number = 2; number <= count; number++)
    database.transaction(() => database.run('INSERT INTO results VALUES (?, ?, ?)', number, result, turn));
  database.close();
  const server = startCli(['serve', '--port', '0'], { cwd, env });
  return { url: await addressOf(server), stop: () => server.child.kill() };
}

async function ask(url: string, query: string): Promise<{ ms: number; count: number }> {
  const start = performance.now();
  const runs = (await (await fetch(`${url}/api/runs?limit=20&${query}`)).json()) as unknown[];
  return { ms: performance.now() - start, count: runs.length };
}

const [many, few] = [await serverWith(100_000), await serverWith(100)];
const rows = [['query', 'runs found', '100,000 / 100 stored', 'target 1.5x']];
for (const query of QUERIES) {
  const pairs = [];
  for (let round = 0; round < rounds; round++)
    pairs.push({ a: await ask(many.url, query), b: await ask(few.url, query) });
  const [a, b] = [median(pairs.map((pair) => pair.a.ms)), median(pairs.map((pair) => pair.b.ms))];
  const found = `${pairs[0]?.a.count} / ${pairs[0]?.b.count}`;
  rows.push([query || 'all', found, `${a.toFixed(2)} / ${b.toFixed(2)} ms`, `${(a / b).toFixed(2)}x`]);
}
for (const server of [many, few]) server.stop();
await model.close();
console.log(table(rows));
