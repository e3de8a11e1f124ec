// Whether a second worker doubles a batch's rate, and whether each row appears once when one is killed.
// Usage: npm run bench -- workers <address of a Temporal server> [calls at once, for the rates]
import { table } from '../src/cli/columns.ts';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCli } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { SERVER, startWorker } from '../test/temporal/workers.ts';
import { scratchFolder } from './support/measure.ts';

const MODEL_MS = 200;
const KILL = { rows: 2000, slots: 16 };
/** Each slot takes this many rows when a rate is measured. */
const ROWS_PER_SLOT = 80;

// The default is low enough that the model is the limit, with the server and all else on two cores.
const [address = SERVER, slots = '1'] = process.argv.slice(2);
if (!address) throw new Error('Give the address of a Temporal server, or set MUSTER_TEST_TEMPORAL.');

interface Trial {
  workers: number;
  slots: number;
  rows: number;
  killAt?: number;
}

const home = scratchFolder();

async function runTrial(trial: Trial) {
  const inputs = Array.from({ length: trial.rows }, (_, index) => `Message ${index}`);
  const cwd = scratchFolder({
    'agent.yaml': 'name: echo\ninstruction: Repeat it.',
    'in.csv': `input\n${inputs.join('\n')}\n`,
  });
  const calledAt: number[] = [];
  const asked = new Set<string>();
  let takeoverMs = 0;
  const model = await startScriptedModel(
    ({ last }) => {
      if (calledAt.push(performance.now()) === trial.killAt) void workers[0]?.stop();
      if (asked.has(last)) takeoverMs = performance.now() - (calledAt[(trial.killAt ?? 0) - 1] ?? 0);
      asked.add(last);
      return { text: last, delayMs: MODEL_MS };
    },
    { keepRequests: false },
  );
  const queue = ['--temporal', address, '--task-queue', randomUUID()];
  const env = { ...model.env, MUSTER_HOME: home };
  const workers = await Promise.all(
    Array.from({ length: trial.workers }, () => startWorker([...queue, '-c', String(trial.slots)], { env })),
  );

  const atOnce = String(4 * trial.workers * trial.slots);
  const args = ['batch', 'agent.yaml', 'in.csv', '--out', 'out.jsonl', '-c', atOnce, ...queue];
  const { code, stderr } = await startCli(args, { cwd, env: { MUSTER_HOME: home } });
  await Promise.all([...workers.map((worker) => worker.stop()), model.close()]);
  if (code !== 0) throw new Error(`The batch exited with ${String(code)}:\n${stderr.slice(-2000)}`);

  const lines = readFileSync(join(cwd, 'out.jsonl'), 'utf8').trim().split('\n');
  const outputs = lines.map((line) => (JSON.parse(line) as { output: string }).output);
  if (outputs.join() !== inputs.join()) throw new Error('The output does not hold each row once, in order.');
  const seconds = ((calledAt.at(-1) ?? 0) - (calledAt[0] ?? 0) + MODEL_MS) / 1000;
  return { rate: trial.rows / seconds, repeated: calledAt.length - asked.size, takeoverMs };
}

const lines: string[][] = [];
let base = 0;
for (const workers of [1, 2]) {
  const inAll = workers * Number(slots);
  const { rate } = await runTrial({ workers, slots: Number(slots), rows: inAll * ROWS_PER_SLOT });
  base ||= rate;
  const share = `${((rate * MODEL_MS) / 10 / inAll).toFixed(0)}% of what the model allows`;
  lines.push([
    `${workers} x ${slots} calls`,
    `${rate.toFixed(1)} rows/s`,
    `${(rate / base).toFixed(2)}x, ${share}`,
  ]);
}
const { rate, repeated, takeoverMs } = await runTrial({ workers: 2, ...KILL, killAt: KILL.rows / 2 });
lines.push([
  `2 x ${KILL.slots} calls, one killed`,
  `${rate.toFixed(1)} rows/s`,
  `${KILL.rows} rows once each; ${repeated} calls cut off and made again, the last after ${(takeoverMs / 1000).toFixed(1)} s`,
]);
console.log(table(lines));
