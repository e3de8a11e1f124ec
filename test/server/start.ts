// Shared with the benchmark, so it does not import the test runner.
import { once } from 'node:events';
import type { CliRun } from '../support/cli.ts';

/** The address in the start-up line. */
export async function addressOf(run: CliRun) {
  const failed = run.then(({ stderr }) => Promise.reject(new Error(`The server ended: ${stderr}`)));
  const [line] = await Promise.race([once(run.child.stdout, 'data'), failed]);
  return /http:\/\/[^\s"]+/.exec(line)![0];
}
