import type { Generated } from '../../src/server/api-types.ts';
import type { Status } from './steps.ts';
import type { Work } from './work.ts';

const STAGES = ['Analyse', 'Refine', 'Write', 'Try'];
const NUMBERED = /^\[(\d+)\/\d+\] (.*)/s;

export interface Stage {
  name: string;
  detail: string;
  status: Status;
}

function latestStatus({ result, problem }: Work<Generated>): Status {
  if (problem) return problem.code === 'cancelled' ? 'stopped' : 'failed';
  if (!result) return 'running';
  if (result.status !== 'created' || result.tests.some(({ status }) => status === 'failed')) return 'warning';
  return result.tests.some(({ status }) => status === 'passed') ? 'done' : 'stopped';
}

export function stagesOf(work: Work<Generated>): Stage[] {
  const details = work.steps.flatMap((step) => NUMBERED.exec(step)?.[2] ?? []);
  const latest = Math.max(0, details.length - 1);
  return STAGES.map((name, index) => {
    const detail = details[index] ?? '';
    if (index === latest) return { name, detail, status: latestStatus(work) };
    return { name, detail, status: index < latest ? 'done' : 'waiting' };
  });
}

/** What was said beside the stages. */
export function notesOf({ steps }: Work<Generated>): string[] {
  return steps.filter((step) => !NUMBERED.test(step)).map((step) => step.trim());
}
