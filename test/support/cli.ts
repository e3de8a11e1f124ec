// Shared with the benchmarks, so it does not import the test runner.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../src/system/package.ts';

export const CLI = join(packageRoot(), 'dist', 'cli.cjs');

export interface CliOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Piped in, and then closed. `null` leaves standard input open. */
  input?: string | Uint8Array | null;
}

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly json: any;
}

export type CliRun = Promise<CliResult> & { child: ChildProcessWithoutNullStreams };

/** Starts the built CLI. Await it for the result, or use `child` while it runs. */
export function startCli(args: string[], { cwd, env, input }: CliOptions = {}): CliRun {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  let stdout = '';
  let stderr = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  const result = new Promise<CliResult>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      const json = { get: () => JSON.parse(stdout) };
      resolve(Object.defineProperty({ code, stdout, stderr }, 'json', json) as CliResult);
    });
  });
  return Object.assign(result, { child });
}
