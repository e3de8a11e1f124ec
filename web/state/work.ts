import type { WorkEvent } from '../../src/server/api-types.ts';
import type { Problem } from '../api/client.ts';

/** All that is known of some slow work on the server. */
export interface Work<Result> {
  steps: string[];
  warnings: string[];
  download?: { label: string; percent: number };
  result?: Result;
  problem?: Problem;
}

export const BEGUN: Work<never> = { steps: [], warnings: [] };
export const STOPPED: Problem = { code: 'cancelled', message: 'Stopped.' };

export function isUnderWay(work: Work<unknown> | undefined): boolean {
  return work !== undefined && !work.result && !work.problem;
}

export function endedBy<Result>(problem: Problem, work: Work<Result>): Work<Result> {
  return isUnderWay(work) ? { ...work, download: undefined, problem } : work;
}

export function foldWork<Result>(before: Work<Result>, event: WorkEvent<Result>): Work<Result> {
  const work = { ...before, download: undefined };
  switch (event.type) {
    case 'step':
      return { ...work, steps: [...work.steps, event.message] };
    case 'warning':
      return { ...work, warnings: [...work.warnings, event.message] };
    case 'progress':
      return event.percent < 100 ? { ...work, download: event } : work;
    case 'result':
      return { ...work, result: event.result };
    case 'error':
      return { ...work, problem: event.error };
  }
}
