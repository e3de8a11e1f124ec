// Kills installs and updates at random moments, and counts those left broken.
// Usage: npm run bench -- kills [trials] [seed]
import { table } from '../src/cli/columns.ts';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../src/core/errors.ts';
import {
  killAfter,
  prepareTrials,
  seededRandom,
  type Operation,
  type Verdict,
} from '../test/resolver/kill-trials.ts';

const FILES = 30;
const [wanted = 200, seed = 1] = process.argv.slice(2).map(Number);
const random = seededRandom(seed);
const root = realpathSync(mkdtempSync(join(tmpdir(), 'muster-kills-')));
const trial = await prepareTrials(root, FILES);

/** How long the whole command takes, and how long it holds the lock. */
async function timed(operation: Operation): Promise<{ whole: number; change: number }> {
  const times = { whole: 0, change: 0 };
  await trial(operation, async (start, lock) => {
    const began = performance.now();
    const seen: number[] = [];
    const watch = setInterval(() => existsSync(lock) && seen.push(performance.now()), 1);
    const result = await start().finally(() => clearInterval(watch));
    Object.assign(times, { whole: performance.now() - began, change: (seen.at(-1) ?? 0) - (seen[0] ?? 0) });
    return result;
  });
  return times;
}

const verdicts: (Verdict & { operation: Operation })[] = [];
let broken = 0;
try {
  const durations = { install: await timed('install'), update: await timed('update') };
  // A command that ends before its kill does not count.
  while (verdicts.length + broken < wanted) {
    const operation = verdicts.length % 2 === 0 ? 'install' : 'update';
    // Most of a command's life is Node's start, so most kills are timed from when the change begins.
    const fromLock = random() < 0.75;
    const delay = random() * durations[operation][fromLock ? 'change' : 'whole'];
    try {
      const verdict = await trial(operation, killAfter(delay, fromLock));
      if (verdict.killed) verdicts.push({ ...verdict, operation });
    } catch (error) {
      broken++;
      console.error(`Broken ${operation}: ${messageOf(error)}`);
    }
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}

const rows = ['install', 'update'].map((operation) => {
  const own = verdicts.filter((verdict) => verdict.operation === operation);
  const counts = [
    own,
    own.filter(({ midChange }) => midChange),
    ...['old', 'new'].map((state) => own.filter((verdict) => verdict.state === state)),
  ];
  return [operation, ...counts.map(({ length }) => String(length))];
});
console.log(table([['', 'killed', 'in mid-change', 'left old', 'left new'], ...rows]));
console.log(`Left broken: ${broken} of ${wanted} (seed ${seed})`);
process.exitCode = broken > 0 ? 1 : 0;
