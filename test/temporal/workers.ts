// Shared with the benchmark, so it does not import the test runner.
import { startCli, type CliOptions, type CliRun } from '../support/cli.ts';

/** A Temporal server that the tests may fill. `.ci/run` starts one. */
export const SERVER = process.env.MUSTER_TEST_TEMPORAL ?? '';

export interface StartedWorker {
  stop(signal?: NodeJS.Signals): CliRun;
}

/** Resolves once the worker takes work. */
export async function startWorker(flags: string[], options: CliOptions): Promise<StartedWorker> {
  const run = startCli(['worker', ...flags], options);
  await new Promise<void>((resolve, reject) => {
    run.child.stderr.on('data', (text: string) => text.includes('Ready') && resolve());
    void run.then(({ stderr }) => reject(new Error(`The worker ended: ${stderr}`)));
  });
  return {
    stop(signal = 'SIGKILL') {
      run.child.kill(signal);
      return run;
    },
  };
}
