// What the store holds. A change to a stored shape needs a migration in schema.ts.
import type { Decision } from '../core/approval.ts';
import type { JsonSchema } from '../core/json.ts';
import type { Entry } from '../replay/entries.ts';
import type { ErrorCode } from '../core/errors.ts';
import type { RunEvent, RunResult, Span, WaitingCall } from '../core/events.ts';
import type { RunInput } from '../core/input.ts';
import type { Message } from '../core/message.ts';
import type { Usage } from '../core/model.ts';

/** `interrupted` is a run whose process died, or whose server was shut down. */
export type RunStatus = RunResult['status'] | 'running' | 'interrupted';

/** What runs are filtered by. One that waits for approval is `waiting`, and nothing else. */
export const LISTED_STATUSES = [
  'running',
  'waiting',
  'completed',
  'failed',
  'cancelled',
  'interrupted',
] as const;
export type ListedStatus = (typeof LISTED_STATUSES)[number];

export function listedStatusOf({
  status,
  error_code,
}: Pick<RunSummary, 'status' | 'error_code'>): ListedStatus {
  return error_code === 'needs_approval' ? 'waiting' : status;
}

/** A cancellation that may be tried again came from a shutdown, and not from a person. */
export function statusAfter({ status, error }: RunResult): RunStatus {
  return status === 'cancelled' && error?.retryable ? 'interrupted' : status;
}

export interface RunSummary {
  run_id: string;
  agent: string;
  status: RunStatus;
  /** ISO 8601. */
  started_at: string;
  ended_at?: string;
  /** The start of the input, on one line. */
  input_preview: string;
  /** Known once the run has ended. */
  usage?: Usage;
  error_code?: ErrorCode;
  plan_hash: string;
  /** The turn before this one in a conversation. */
  follows?: string;
}

/** A run that a caller follows is `running` while it waits for approval too, though no process has it. */
export function isUnderWay({ status, error_code }: Pick<RunSummary, 'status' | 'error_code'>): boolean {
  return status === 'running' && error_code === undefined;
}

/** All that a run needs, beside its plan, to be started again. */
export interface RunSetup {
  input: RunInput;
  /** The earlier turns, unless the run that this one follows holds them for good. */
  history?: Message[];
  cwd: string;
  project: string;
  model?: string;
  allowPrivateNetwork?: boolean;
  /** The rules that approve its calls, which hold whenever it is carried on. */
  allow?: string[];
  mustRecord?: boolean;
  isFollowed?: boolean;
  /** False when MCP servers were left off. */
  mcp?: boolean;
  /** The caller's, in place of the agent's own. */
  outputSchema?: JsonSchema;
  /** The names of tools that are functions, which only a program that has them can carry on with. */
  codeTools?: string[];
  /** Parts of the run were functions in the caller's program. */
  inCode?: boolean;
}

export interface StoredRun extends RunSummary {
  setup: RunSetup;
  /** Absent until the run has ended. */
  result?: RunResult;
}

/** A turn's conversation, as the number of earlier messages that it kept and those that it added. */
export interface Turn {
  kept: number;
  added: Message[];
}

export interface StoredApproval {
  call: WaitingCall;
  /** Counts from 1 within its run. */
  position: number;
  span: Span;
  /** `closed` once the run has gone past the call, or has ended. */
  state: 'open' | 'answered' | 'closed';
  answer?: { at: number; decision: Decision };
}

export function openCalls(approvals: StoredApproval[]): WaitingCall[] {
  return approvals.flatMap(({ state, call }) => (state === 'open' ? call : []));
}

export interface StoredEvent {
  /** Rises through the run and its resumptions, with gaps. */
  seq: number;
  /** Milliseconds since 1970. */
  at: number;
  event: RunEvent;
}

export function eventsOf(entries: Entry[]): StoredEvent[] {
  return entries.flatMap((entry, index) =>
    'event' in entry ? { seq: index + 1, at: entry.at, event: entry.event } : [],
  );
}
