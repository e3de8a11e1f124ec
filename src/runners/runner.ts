import type { ApprovalRequest } from '../core/approval.ts';
import type { ErrorData } from '../core/errors.ts';
import type { FinishedRun } from '../core/events.ts';
import type { Host } from '../core/host.ts';
import type { RunInput } from '../core/input.ts';
import type { JsonSchema } from '../core/json.ts';
import type { Message } from '../core/message.ts';
import type { CallOptions } from '../core/options.ts';
import type { Plan } from '../core/plan.ts';
import type { RunRequest } from '../engine/run-plan.ts';

/** Carries runs out, in this process or on Temporal. A run that fails resolves, with its `status` and `error`. */
export interface Runner {
  /** It rejects when the run cannot start. The signal cancels it. */
  run(plan: Plan, input: RunInput, options?: RunOptions): Promise<FinishedRun>;
  /**
   * Takes up a run that was started earlier, such as one that waits for approval. A completed run gives its result.
   * Rejects with `run_not_found`.
   */
  resume(id: string, options?: ResumeOptions): Promise<FinishedRun>;
  /** Runs the rows of a batch, for an admitted plan. One that an earlier pass cut short keeps its finished calls. */
  rows(plan: Plan): (input: RunInput, options: RowOptions) => Promise<FinishedRun>;
}

export interface RunOptions extends Omit<CallOptions, 'files' | 'inputs'> {
  /** Default: a new one. An id that is in the history is refused. */
  id?: string;
  /** False leaves the agents' MCP servers off. */
  mcp?: boolean;
  /** The earlier turns of a conversation. */
  history?: Message[];
  /** The run that was the turn before, even if it added nothing to `history`. */
  follows?: string;
  /** Replaces the root agent's own. */
  outputSchema?: JsonSchema;
  /** Stands between the engine and the world, to record calls or to answer them. */
  wrapHost?: (host: Host) => Host;
  start?: RunRequest['start'];
  /** Nobody watches it, so it stops rather than write or execute with no record of that. */
  mustRecord?: boolean;
  /** The caller goes on following the run while it waits for approval, so it stays `running` in the history. */
  isFollowed?: boolean;
}

export interface ResumeOptions extends Pick<
  RunOptions,
  'signal' | 'onEvent' | 'allow' | 'approve' | 'agree' | 'wrapHost'
> {
  /**
   * Decides on a call that writes or executes, and may already have had its effect. `approve` is never
   * asked about such a call. Without this, the run stops with `needs_approval`.
   */
  inDoubt?: (request: ApprovalRequest) => 'repeat' | 'skip' | Promise<'repeat' | 'skip'>;
}

export interface RowOptions extends RunOptions {
  id: string;
  /** Whether an earlier pass may have started it. */
  isKnown: boolean;
  /** Whether a row that an earlier pass left with this error goes on. */
  repeatIf: (error: ErrorData) => boolean;
}

/** Sorts by time. It need not be secret. */
export function newRunId(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 10).padEnd(8, '0')}`;
}
