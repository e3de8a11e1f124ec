// Turns a call into an activity: where it runs, how often, and what of it goes into the history.
import {
  ActivityFailure,
  ApplicationFailure,
  defineQuery,
  scheduleActivity,
  setHandler,
  type ActivityOptions,
} from '@temporalio/workflow';
import { errorFromData, messageOf, MusterError, type ErrorData } from '../../../core/errors.ts';
import type { Span } from '../../../core/events.ts';
import { isObject } from '../../../core/json.ts';
import { byteLength, CALL_QUERY, PAGE_LENGTH, type Calls, type Setting } from '../protocol.ts';

/** Anything larger stays out of the history, so that a conversation is not stored again at each step. */
const MAX_INLINE_BYTES = 4096;

/** A call is ended by the engine's deadlines, and by its heartbeats stopping. Temporal insists on a figure. */
export const NO_TIME_LIMIT = '30 days';

/**
 * An activity's own failure is never retried here, as the model's client has done that already.
 * These attempts are for a worker that is lost, and they end in case the call itself is what kills workers.
 */
export const REPEATABLE: ActivityOptions = {
  heartbeatTimeout: '5 s',
  retry: { maximumAttempts: 5, initialInterval: '100 ms' },
};

export type Dispatch = <Name extends keyof Calls>(
  name: Name,
  span: Span,
  content: Calls[Name][0],
  options: ActivityOptions,
) => Promise<Calls[Name][1]>;

/** The error that an activity reported. There is none when Temporal gave up on the worker instead. */
export function reportedError(thrown: unknown): MusterError | undefined {
  const failure = thrown instanceof ActivityFailure ? thrown.cause : thrown;
  const data = failure instanceof ApplicationFailure ? failure.details?.[0] : undefined;
  return isObject(data) ? errorFromData(data as unknown as ErrorData) : undefined;
}

export function causeOf(thrown: unknown): string {
  return messageOf(thrown instanceof ActivityFailure ? thrown.cause : thrown);
}

export function noWorkerFinished(thrown: unknown): MusterError {
  return new MusterError('network_failed', `No worker finished the call: ${causeOf(thrown)}.`, {
    hint: "See the workers' logs: they stop, or lose the server, while they work on it.",
    retryable: true,
  });
}

export function createDispatch(setting: Setting): Dispatch {
  const held = new Map<string, string>();
  setHandler(defineQuery<string | null, [string, Span, number]>(CALL_QUERY), (name, span, offset) => {
    return held.get(`${name} ${span}`)?.slice(offset, offset + PAGE_LENGTH) ?? null;
  });

  return async (name, span, content, options) => {
    const json = JSON.stringify(content);
    const isSmall = json.length <= MAX_INLINE_BYTES && byteLength(json) <= MAX_INLINE_BYTES;
    if (!isSmall) held.set(`${name} ${span}`, json);
    try {
      const parcel = { span, setting, content: isSmall ? content : undefined };
      return await scheduleActivity(name, [parcel], { startToCloseTimeout: NO_TIME_LIMIT, ...options });
    } finally {
      held.delete(`${name} ${span}`);
    }
  };
}
