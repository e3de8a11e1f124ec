// Whether a batch's memory stays flat as its input grows, and whether --rate holds.
import { table } from '../src/cli/columns.ts';
import { join } from 'node:path';
import { CLI } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { measureNode, scratchFolder } from './support/measure.ts';

const SIZES = [10_000, 100_000];
const rowsOf = (count: number): string =>
  `id,input\n${Array.from({ length: count }, (_, index) => `${index},Message ${index}\n`).join('')}`;

const cwd = scratchFolder({
  'agent.yaml': 'name: echo\ninstruction: Repeat it.',
  ...Object.fromEntries([...SIZES, 201].map((size) => [`${size}.csv`, rowsOf(size)])),
});
let [firstCall, lastCall] = [0, 0];
const model = await startScriptedModel(
  ({ last }) => {
    lastCall = performance.now();
    firstCall ||= lastCall;
    return last;
  },
  { keepRequests: false },
);

function batchOf(size: number, ...flags: string[]): ReturnType<typeof measureNode> {
  const env = { ...model.env, MUSTER_HOME: join(cwd, `home-${size}`) };
  return measureNode(
    [CLI, 'batch', 'agent.yaml', `${size}.csv`, '--out', `out-${size}.csv`, '-c', '32', ...flags],
    { cwd, env },
  );
}

await batchOf(201, '--rate', '50');
const lines = [['--rate 50', `${(200_000 / (lastCall - firstCall)).toFixed(1)} rows/s`]];
let baseMiB = 0;
for (const size of SIZES) {
  const { ms, peakMiB } = await batchOf(size);
  baseMiB ||= peakMiB;
  lines.push([
    `${size} rows`,
    `${((size / ms) * 1000).toFixed(0)} rows/s`,
    `${peakMiB.toFixed(0)} MiB`,
    `${(peakMiB / baseMiB).toFixed(2)}x`,
  ]);
}
await model.close();
console.log(table(lines));
