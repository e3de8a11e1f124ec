// llama.cpp's threads spin while they wait for each other. With one thread more than there are free
// cores, generation is tens of times slower, so the count follows what other programs leave.
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { MusterError } from '../../../core/errors.ts';
import type { Environment } from '../../../core/variables.ts';

/** A core counts as free when others use less than this share of it. */
const TOLERATED_LOAD = 0.35;

/** Running totals, in milliseconds. */
export interface CpuSample {
  at: number;
  /** Summed over all cores. */
  idle: number;
  own: number;
}

export function sampleCpu(): CpuSample {
  const { user, system } = process.cpuUsage();
  const idle = cpus().reduce((sum, { times }) => sum + times.idle, 0);
  return { at: performance.now(), idle, own: (user + system) / 1000 };
}

/** How many threads would have had a core each between two samples. */
export function freeCores(before: CpuSample, after: CpuSample, most: number): number {
  // Some sandboxes report no times at all.
  if (after.idle === 0) return most;
  const cores = (after.idle - before.idle + after.own - before.own) / (after.at - before.at);
  return Math.max(1, Math.min(most, Math.floor(cores + TOLERATED_LOAD)));
}

/** A container's share of the processors, which Node 20 does not count. */
function containerCores(): number {
  try {
    const [quota, period] = readFileSync('/sys/fs/cgroup/cpu.max', 'utf8').split(' ');
    return Math.max(1, Math.floor(Number(quota) / Number(period))) || Infinity;
  } catch {
    return Infinity;
  }
}

export function usableCores(physicalCores: number): number {
  return Math.max(1, Math.min(physicalCores, availableParallelism(), containerCores()));
}

/** `MUSTER_THREADS`, which turns the adjustment off. */
export function fixedThreads(env: Environment): number | undefined {
  const setting = env.MUSTER_THREADS?.trim();
  if (!setting) return undefined;
  if (/^[1-9]\d{0,2}$/.test(setting)) return Number(setting);
  throw new MusterError(
    'invalid_input',
    `MUSTER_THREADS is "${setting}", which is not a number of threads.`,
    {
      hint: 'Set it to a whole number from 1 to 999, or unset it.',
    },
  );
}
