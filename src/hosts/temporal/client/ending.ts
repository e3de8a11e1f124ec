import type { FinishedRun } from '../../../core/events.ts';
import {
  ApplicationFailure,
  CancelledFailure,
  TerminatedFailure,
  WorkflowFailedError,
  type WorkflowHandle,
} from '@temporalio/client';
import { messageOf, MusterError } from '../../../core/errors.ts';
import { isObject } from '../../../core/json.ts';
import type { Progress } from '../protocol.ts';

/** A run as far as the client has seen it. */
export interface Sighting {
  handle: WorkflowHandle;
  soFar: Progress['soFar'];
}

export function firstSighting(handle: WorkflowHandle, agent: string): Sighting {
  return {
    handle,
    soFar: { agent, delegated_to: [], usage: { input_tokens: 0, output_tokens: 0 }, warnings: [] },
  };
}

/** The result of a run that gave none itself. */
export function unfinished({ handle, soFar }: Sighting, error: MusterError): FinishedRun {
  const status = error.code === 'cancelled' ? 'cancelled' : 'failed';
  return { run_id: handle.workflowId, status, output: null, ...soFar, messages: [], error: error.toJSON() };
}

/** Waits for the workflow to close, in whichever way. */
export async function endingOf(run: Sighting): Promise<FinishedRun> {
  try {
    return (await run.handle.result()) as FinishedRun;
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const { cause } = error;
    const result = cause instanceof ApplicationFailure ? cause.details?.[0] : undefined;
    if (isObject(result)) return result as unknown as FinishedRun;
    if (cause instanceof CancelledFailure) return unfinished(run, new MusterError('cancelled', 'Cancelled.'));
    const code = cause instanceof TerminatedFailure ? 'cancelled' : 'internal';
    return unfinished(run, new MusterError(code, `Temporal ended the run: ${messageOf(cause ?? error)}`));
  }
}
