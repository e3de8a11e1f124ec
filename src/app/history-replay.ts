import { MusterError } from '../core/errors.ts';
import type { RunResult } from '../core/events.ts';
import type { FinishedRun } from '../engine/run-plan.ts';
import { readPast } from '../history/past.ts';
import { createQuestionHasher } from '../history/questions.ts';
import { createReplay } from '../history/recall.ts';
import type { App } from './app.ts';
import { loadRecorded, type ResumeOptions } from './history-resume.ts';
import { execute } from './run.ts';

export type ReplayOptions = Pick<ResumeOptions, 'signal' | 'onEvent'>;

/** How long a panel's members took is the one thing that a replay cannot repeat. */
function essenceOf({ status, output, error }: RunResult): string {
  return JSON.stringify([status, output, error?.code], (key, value: unknown) =>
    key === 'duration_ms' ? 0 : value,
  );
}

/** Runs the engine again on the stored plan and answers. It calls nothing and stores nothing. */
export async function replayRun(app: App, id: string, options: ReplayOptions): Promise<FinishedRun> {
  const { run, plan, entries, history } = await loadRecorded(app, id);
  const past = readPast(entries, 'replay');
  const questionOf = createQuestionHasher(app.history.safe(plan));
  // A panel goes on when a member fails, so a gap in the record need not be the run's own error.
  let gap: MusterError | undefined;
  const finished = await execute(app, plan, run.setup.input, {
    signal: options.signal,
    onEvent: options.onEvent,
    id,
    history,
    wrapHost: createReplay(past, questionOf, (error) => (gap ??= error)),
  });
  if (options.signal?.aborted) return finished;
  if (!gap && run.result && essenceOf(run.result) === essenceOf(finished))
    return { ...finished, output: run.result.output };
  if (!gap && !run.result) return finished;
  gap ??= new MusterError('replay_diverged', 'The replay ended otherwise than the run did.', {
    hint: `Compare it with \`muster runs show ${id}\`. Agents that share a limit side by side may reach it in another order.`,
  });
  return { ...finished, status: 'failed', error: gap.toJSON() };
}
