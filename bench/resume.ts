// Kills runs at random moments and resumes them. Arguments: how many (100), and a seed (1).
import { table } from '../src/cli/columns.ts';
import { join } from 'node:path';
import fc from 'fast-check';
import { KILLED_PROJECT, startKillRange } from '../test/history/killing.ts';
import { scratchFolder } from './support/measure.ts';

const [count = 100, seed = 1] = process.argv.slice(2).map(Number);
const cwd = scratchFolder(KILLED_PROJECT);
const range = await startKillRange({ cwd, env: { MUSTER_HOME: join(cwd, 'home') } });

// A run that ends before its kill arrives does not count, so there are spare moments.
const moments = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: count * 2 });
const trials: Awaited<ReturnType<typeof range.killAndResume>>[] = [];
for (const moment of moments) {
  const trial = await range.killAndResume(moment / 10_000);
  if (trial.wasKilled && trials.push(trial) === count) break;
}
await range.close();

const sum = (of: (trial: (typeof trials)[number]) => number | boolean): number =>
  trials.reduce((total, trial) => total + Number(of(trial)), 0);
const same = sum(({ isSame }) => isSame);
const finished = sum(({ finishedRepeated }) => finishedRepeated.length);
const unasked = sum(({ effectsRepeatedUnasked }) => effectsRepeatedUnasked.length);
console.log(
  table([
    [`runs of ${range.total} calls killed and resumed`, String(trials.length)],
    ['with the same output and tokens', String(same), `target ${trials.length}`],
    ['finished calls made again', String(finished), 'target 0'],
    ['calls with effects repeated unasked', String(unasked), 'target 0'],
    ['resumes that asked first', String(sum(({ wasAsked }) => wasAsked))],
    ['calls under way at the kill, made again', String(sum(({ repeated }) => repeated.length) - finished)],
  ]),
);
if (same < trials.length || finished + unasked > 0) process.exitCode = 1;
