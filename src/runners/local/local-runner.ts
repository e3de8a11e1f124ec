import type { FinishedRun } from '../../core/events.ts';
import type { Runner } from '../runner.ts';
import { runLocally } from './execute.ts';
import type { LocalParts } from './parts.ts';
import type { ReplayOptions } from './replay.ts';

export interface LocalRunner extends Runner {
  /** Repeats a stored run with no model and no tool. */
  replay(id: string, options?: ReplayOptions): Promise<FinishedRun>;
}

/** It also resumes a run that was killed, cancelled or failed, and refuses one that is still running. */
export function createLocalRunner(parts: LocalParts): LocalRunner {
  const runner: LocalRunner = {
    run: (plan, input, options = {}) => runLocally(parts, plan, input, options),
    resume: async (id, options = {}) => (await import('./resume.ts')).resumeRun(parts, id, options),
    replay: async (id, options = {}) => (await import('./replay.ts')).replayRun(parts, id, options),
    rows: (plan) => async (input, options) =>
      options.isKnown && (await parts.history.get(options.id))
        ? runner.resume(options.id, options)
        : runner.run(plan, input, options),
  };
  return runner;
}
