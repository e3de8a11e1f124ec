import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

export interface Cost {
  ms: number;
  cpuMs: number;
  peakMiB: number;
}

/** Every measured process loads this, so that each pays the same for it. */
const REPORT_USAGE = `process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** A folder with these files, removed when the process exits. */
export function scratchFolder(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'muster-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

let preload: string | undefined;

/** Runs a whole Node process, which must succeed, and gives what it cost and printed. */
export async function measureNode(
  args: string[],
  options: { cwd?: string; env?: Record<string, string> } = {},
): Promise<Cost & { stdout: string }> {
  preload ??= join(scratchFolder({ 'usage.cjs': REPORT_USAGE }), 'usage.cjs');
  const startedAt = performance.now();
  const child = spawn(process.execPath, ['--require', preload, ...args], {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const outputs = Promise.all([1, 2, 3].map((index) => text(child.stdio[index] as Readable)));
  const code = await new Promise((resolve) => child.on('close', resolve));
  const ms = performance.now() - startedAt;
  const [stdout = '', stderr = '', report = ''] = await outputs;
  if (code !== 0)
    throw new Error(`node ${args.join(' ')} exited with ${String(code)}:\n${stderr.slice(-2000)}`);
  const usage = JSON.parse(report) as NodeJS.ResourceUsage;
  return {
    ms,
    cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000,
    peakMiB: usage.maxRSS / 1024,
    stdout,
  };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Runs the contenders in turns, so that a busy moment falls on all alike, and gives each one's medians. */
export async function inTurns<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<Cost>>,
): Promise<Record<Name, Cost>> {
  const entries = Object.entries<() => Promise<Cost>>(contenders).map(([name, run]) => ({
    name,
    run,
    costs: [] as Cost[],
  }));
  for (let round = 0; round < rounds; round++) for (const { run, costs } of entries) costs.push(await run());
  const medians = entries.map(({ name, costs }) => {
    const of = (key: keyof Cost): number => median(costs.map((cost) => cost[key]));
    return [name, { ms: of('ms'), cpuMs: of('cpuMs'), peakMiB: of('peakMiB') }];
  });
  return Object.fromEntries(medians) as Record<Name, Cost>;
}
