// What is kept of a run, in the history, in a recording and on Temporal. `question` holds a call's identity.
import type { ErrorData } from '../core/errors.ts';
import type { RunEvent, Span } from '../core/events.ts';
import type { HostCall } from '../core/intercept.ts';

/** An answer of the host that no event holds: a failure, a refusal, a model's traits, a list of tools, scores. */
export interface StoredAnswer {
  method: HostCall['method'];
  span: Span;
  question: string;
  value?: unknown;
  error?: ErrorData;
}

/** One line of a run's journal. A `model_finished` or `tool_finished` event with a `question` is also an answer. */
export type Entry = { at: number } & (
  | { event: RunEvent; question?: string }
  | { answer: StoredAnswer }
  | { resumed: true }
);

/** Empty for the root. */
export function parentOf(span: Span): Span {
  return span.slice(0, Math.max(0, span.lastIndexOf('/')));
}

/** The span itself, then each that holds it, up to the root's. */
export function lineageOf(span: Span): Span[] {
  return span === '' ? [] : [span, ...lineageOf(parentOf(span))];
}
