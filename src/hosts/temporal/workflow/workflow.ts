// The entry of the bundle that runs in Temporal's sandbox. Nothing that it imports may need Node.
import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  defineQuery,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { MusterError, toMusterError } from '../../../core/errors.ts';
import { runAgent } from '../../../engine/run-agent.ts';
import { runPlan, type FinishedRun } from '../../../engine/run-plan.ts';
import type { Answer, Scope } from '../../../engine/scope.ts';
import { checkSize, FORMAT, PAGE_LENGTH, PROGRESS_QUERY, type Job, type Progress } from '../protocol.ts';
import { createApprovals } from './approvals.ts';
import { Clock } from './clock.ts';
import { StopScope } from './stop-scope.ts';
import { createWorkflowHost } from './workflow-host.ts';

function fitted(run: FinishedRun): FinishedRun {
  try {
    return checkSize(run, 'The result');
  } catch (error) {
    return { ...run, status: 'failed', output: null, messages: [], error: toMusterError(error).toJSON() };
  }
}

function soFarIn({ span, delegatedTo, budgets, warnings }: Scope): Progress['soFar'] {
  const usage = budgets[0]?.usage ?? { input_tokens: 0, output_tokens: 0 };
  return { agent: span, delegated_to: [...delegatedTo], usage, warnings: [...warnings] };
}

/** One run. It ends as failed or cancelled when the run does, so that Temporal's own tools show it truly. */
export async function musterRun(job: Job): Promise<FinishedRun> {
  const { plan, input, history } = job;
  const clock = new Clock();
  const root = new StopScope(clock);
  const approvals = createApprovals(clock);
  // Events are kept in memory and not in the history: a replay makes them again.
  let events = '';
  const host = createWorkflowHost(job, root, approvals, (event) => (events += `${JSON.stringify(event)}\n`));

  function start(scope: Scope): Promise<Answer> {
    if (job.format > FORMAT) {
      throw new MusterError('check_failed', 'A newer Muster started this run than the worker has.', {
        hint: 'Update Muster on the workers.',
      });
    }
    setHandler(defineQuery<Progress, [number]>(PROGRESS_QUERY), (offset) => ({
      events: events.slice(offset, offset + PAGE_LENGTH),
      hasMore: offset + PAGE_LENGTH < events.length,
      waiting: approvals.oldest(),
      soFar: soFarIn(scope),
    }));
    return root.run(() => runAgent(scope, plan.root, { input, history }, 'root'));
  }

  const finished = await runPlan(plan, host, { id: workflowInfo().workflowId, input, history, start });
  const run = fitted(history ? finished : { ...finished, messages: [] });
  if (!run.error) return run;
  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure(run.error.message);
  throw ApplicationFailure.nonRetryable(run.error.message, run.error.code, run);
}
