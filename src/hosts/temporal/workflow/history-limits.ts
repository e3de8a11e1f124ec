import { workflowInfo } from '@temporalio/workflow';
import { MusterError } from '../../../core/errors.ts';

/** Temporal ends a workflow at 51,200 events, but a worker that takes one over has to replay them all. */
const LONG_EVENTS = 10_000;
/** Temporal ends a workflow at 50 MB. The rest is room for the calls under way. */
const MAX_BYTES = 35_000_000;

export function historyIsLong(): boolean {
  return workflowInfo().historyLength >= LONG_EVENTS;
}

/** To continue as new would not help, since the next history begins with all the answers in this one. */
export function historyIsFull(): MusterError | undefined {
  const { historySize } = workflowInfo();
  if (historySize < MAX_BYTES) return undefined;
  const size = `${Math.round(historySize / 1e6)} MB`;
  return new MusterError('limit_reached', `The run's history on Temporal is full, at ${size}.`, {
    hint: 'Split the work into the rows of a batch, each of which has a history of its own.',
  });
}
