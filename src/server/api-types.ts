// The REST API's requests and responses. Types only, so that code for the browser can import them.
// They repeat a few inner types on purpose: those may change, and these are promised.
// With a token set, every route under /api takes `Authorization: Bearer <token>`, and answers 401 without it.
import type { Remedy } from '../core/remedy.ts';
import type { When, InputConfig, InputValue } from '../core/agent-config.ts';
import type { ErrorCode } from '../core/errors.ts';
import type { RunEvent, RunResult, Span } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { Usage } from '../core/model.ts';
import type { AgentSource, PlannedAgent } from '../core/plan.ts';

/** Why the server itself turned a request down. */
export type RefusalCode = 'unauthorized' | 'forbidden' | 'not_found' | 'shutting_down';

export interface ApiError {
  code: ErrorCode | RefusalCode;
  message: string;
  hint?: string;
  /** What the hint says, for a client that words it or acts on it itself. */
  remedy?: Remedy;
}

/** The body of every response with a status of 400 or more. */
export interface ErrorBody {
  error: ApiError;
}

/** GET /health */
export interface Health {
  status: 'ok' | 'degraded';
  /** With `degraded`. GET /api/triggers gives the reasons. */
  failing_triggers?: string[];
}

/** GET /api/triggers gives a list of these. */
export interface TriggerState {
  name: string;
  agent: string;
  kind: 'imap' | 'webhook' | 'schedule';
  /** Empty when all is well. */
  problems: string[];
}

/** GET /api/deliveries gives a list of these. */
export type { Delivery } from '../core/delivery.ts';

/** GET /api/attention counts what needs a person. */
export interface Attention {
  approvals: number;
  failing_triggers: number;
  /** Those whose last try failed. */
  failed_deliveries: number;
}

/** GET /api/info */
export interface ServerInfo {
  version: string;
  /** Whether search, install, update and generate are on. */
  can_manage: boolean;
  /** Whether this caller may use the routes of change-types.ts. */
  can_change: boolean;
  has_triggers: boolean;
  /** Whether runs are recorded. Without that, a conversation cannot go on. */
  history: boolean;
  default_model: string;
  limits: { body_bytes: number; concurrency: number; queue: number };
}

/** GET /api/agents gives a list of these. */
export interface AgentSummary {
  name: string;
  description: string;
  /** Absent when its file cannot be read. */
  kind?: PlannedAgent['kind'];
  /** `muster`, or the other tool's format that it is written in. */
  format?: string;
  source: AgentSource;
  version?: string;
  registry?: string;
  /** False for a bundled agent, until its first run. */
  installed: boolean;
  /** Why it does not load. */
  problem?: string;
}

export interface AgentTree {
  name: string;
  description: string;
  /** `tool` is a panel's member that is a tool. */
  kind: PlannedAgent['kind'] | 'tool';
  model?: string;
  /** The rule by which its parent routes to it. */
  when?: When;
  tools: { name: string; read_only: boolean; ready: boolean }[];
  mcp_servers: string[];
  /** Sub-agents, members or steps. Empty for an agent that is in the tree already. */
  children: AgentTree[];
}

/** GET /api/agents/{name} */
export interface AgentDetail extends AgentSummary {
  /** Absent when there is a `problem`. */
  tree?: AgentTree;
  /** What a run takes, for it and for the agents below it. */
  inputs?: Record<string, InputConfig>;
  /** The main file first, with secrets hidden. */
  files: { name: string; text: string }[];
  /** Inputs that suit it, from its tests. */
  examples: string[];
}

/** GET /api/search?q= */
export interface SearchResponse {
  /** `installed` is a version. `registry` is absent for a bundled agent. */
  hits: { name: string; description: string; version?: string; registry?: string; installed?: string }[];
  total: number;
  /** One for each registry that could not be read. */
  failures: ApiError[];
}

/** POST /api/install */
export interface InstallRequest {
  /** `name` or `name@range`. */
  name: string;
  registry?: string;
  /** Needed when an agent of that name is installed from another registry. */
  replace?: boolean;
}

export interface InstallResponse {
  name: string;
  version: string;
  registry?: string;
  status: 'installed' | 'replaced' | 'unchanged';
}

/** POST /api/update */
export interface UpdateRequest {
  /** Absent means every installed agent. */
  name?: string;
  /** Gives the diff, and changes nothing. */
  dry_run?: boolean;
  on_conflict?: 'mine' | 'theirs';
  /** As a dry run gave them, so that exactly what it showed is installed. They need a `name`. */
  to?: string;
  hash?: string;
}

export interface UpdateResponse {
  agents: {
    name: string;
    status: 'current' | 'available' | 'updated' | 'conflict' | 'unchecked' | 'failed';
    from?: string;
    to?: string;
    hash?: string;
    /** A later version that its range rules out. */
    latest?: string;
    /** A unified diff. */
    diff?: string;
    conflicts?: { file: string; detail: string }[];
    error?: ApiError;
  }[];
}

export interface Upload {
  /** Relative, with `/` between folders. */
  name: string;
  content: string;
  /** Default: `utf8`. */
  encoding?: 'utf8' | 'base64';
}

/** POST /api/runs answers 202 with a `RunState`, or with `wait`, 200 with the `RunResult`. */
export interface StartRequest {
  agent: string;
  input?: string;
  /** The value of a `file` is the name of one of the `files`. */
  inputs?: Record<string, InputValue>;
  files?: Upload[];
  /** The id of the run that was the turn before this one. */
  follows?: string;
  wait?: boolean;
}

export type RunStatus = RunResult['status'] | 'queued' | 'running' | 'interrupted';

/** A question to a person: a call that writes or executes, or consent to an agent from an added registry. */
export type Approval = { approval_id: string } & (
  | { kind: 'tool'; span: Span; agent: string; tool: string; args: JsonObject; in_doubt?: boolean }
  | { kind: 'consent'; question: string }
);

/** GET /api/runs/{id}/approvals/{approval_id} says what a call would do. */
export interface ApprovalDetail {
  summary: string;
  /** For a call that writes a file: a unified diff from that file as it is now. */
  diff?: string;
  /** The start of the run's input. */
  input_preview?: string;
}

/** POST /api/runs/{id}/approvals/{approval_id} answers with a `RunState`, as do a run's /cancel and /resume. */
export interface Decision {
  approve: boolean;
  /** For the model, with a call that is declined. */
  reason?: string;
  /** Needed to approve a call that is `in_doubt`: it may already have had its effect. */
  redo?: boolean;
}

/** GET /api/runs/{id}. The rest of the result is there once the run has ended. */
export interface RunState extends Partial<Omit<RunResult, 'status'>> {
  run_id: string;
  agent: string;
  status: RunStatus;
  /** The questions that wait for an answer. */
  approvals: Approval[];
}

/**
 * GET /api/runs/{id}/events sends each of these as an unnamed server-sent event with an id, and ends after
 * `run_finished`. `Last-Event-ID`, or `?after=`, resumes. The `final` deltas since the last `model_started`
 * or `model_retried` are the answer so far. With `?times=1`, each has `at`, in milliseconds since 1970.
 */
export type StreamEvent =
  | RunEvent
  | ({ type: 'approval_requested' } & Approval)
  | { type: 'approval_settled'; approval_id: string; approved: boolean }
  | { type: 'run_finished'; result: RunResult };

/** GET /api/runs?agent=&status=&q=&limit=&before= gives a list of these, newest first. `before` is a run's id. */
export interface RunListing {
  run_id: string;
  agent: string;
  status: RunStatus;
  /** ISO 8601. */
  started_at: string;
  ended_at?: string;
  input_preview: string;
  usage?: Usage;
  error_code?: ErrorCode;
  follows?: string;
}

/** GET /api/runs/{id}/timeline */
export interface Timeline extends RunListing {
  /** The name under which its agent's file is served now, which may not be the `name` in that file. */
  served_as?: string;
  input: { text: string; files: string[] };
  result?: RunResult;
  /** `at` is in milliseconds since 1970. There are no deltas. */
  events: { at: number; event: RunEvent }[];
}

/** POST /api/generate answers with a `Generated`; with `Accept: text/event-stream`, with `GenerateEvent`s. */
export interface GenerateRequest {
  request: string;
  /** To the questions of all earlier attempts at this request. */
  answers?: string[];
  name?: string;
  /** False skips trying the agent's cases. */
  test?: boolean;
}

export interface TestOutcome {
  name: string;
  input: string;
  status: 'passed' | 'failed' | 'not_run';
  problems: string[];
}

export interface Unclear {
  status: 'needs_clarification';
  questions: { question: string; options?: string[]; example?: string }[];
}

export type Generated = { analysed_by: string } & (
  | Unclear
  | {
      status: 'created';
      name: string;
      /** The name that it would have had, which is another agent's. */
      name_taken?: string;
      agent: AgentDetail;
      tools: { name: string; status: 'found' | 'needs_review' }[];
      tests: TestOutcome[];
      /** What Plastes took for granted. */
      assumptions: string[];
      /** An input that suits the agent. */
      example?: string;
      /** The same request had made this agent already. */
      reused: boolean;
    }
);

/** Slow work sends these when it is asked for `text/event-stream`. The last is a `result` or an `error`. */
export type WorkEvent<Result> =
  | { type: 'step' | 'warning'; message: string }
  | { type: 'progress'; label: string; percent: number }
  | { type: 'result'; result: Result }
  | { type: 'error'; error: ApiError };

/** A step's message starts like `[2/4]`; an indented one is a detail. */
export type GenerateEvent = WorkEvent<Generated>;
