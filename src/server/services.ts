// All that the server needs of the rest of Muster. Callers name agents, and never give a path.
import type { Values } from '../core/inputs.ts';
import type { StoredApproval } from '../history/records.ts';
import type { Redact } from '../core/secrets/redactor.ts';
import type { RunEvent, RunResult, Span, WaitingCall } from '../core/events.ts';
import type { JsonObject, JsonSchema } from '../core/json.ts';
import type { Message } from '../core/message.ts';
import type { Reporter } from '../core/workspace.ts';
import type { ListOptions } from '../history/listing.ts';
import type * as Api from './api-types.ts';
import type * as Change from './change-types.ts';

export interface RunRequest extends Omit<Api.StartRequest, 'wait'> {
  /** Default: a new one. */
  id?: string;
  /** The earlier turns, from a caller that keeps them itself. */
  history?: Message[];
  /** The form that the caller wants the answer in. `json` is any object. */
  format?: JsonSchema | 'json';
  /** A front end's request about the chat, such as for its title. The agent's model answers, with no tool or sub-agent. */
  isChore?: boolean;
  /** From the operator's trigger file, and never from a caller: a name or a path, the rules that approve calls, and inputs whose files lie on this machine. */
  trigger?: { agent: string; allow: string[]; inputs?: Values };
}

/** A person who can be asked. */
export interface Asker {
  approve: (
    call: { span: Span; agent: string; tool: string; args: JsonObject },
    signal: AbortSignal,
  ) => Promise<boolean>;
  agree: (question: string) => Promise<boolean>;
}

export interface RunHooks {
  signal: AbortSignal;
  onEvent: (event: RunEvent) => void;
  /** Absent when the protocol has no way to ask. */
  asker?: Asker;
}

/** A request that has been checked, and whose files are saved. It is to be started once. */
export interface PreparedRun {
  id: string;
  agent: string;
  /** Of a run that is resumed: its caller can be asked. */
  isFollowed?: boolean;
  /** Never rejects: a failure is a result. */
  start(hooks: RunHooks): Promise<RunResult>;
}

/** Slow work tells of its steps, and ends when its caller goes away. */
export interface Progress {
  reporter: Reporter;
  signal: AbortSignal;
}

export interface Management {
  search(text: string, signal: AbortSignal): Promise<Api.SearchResponse>;
  install(request: Api.InstallRequest): Promise<Api.InstallResponse>;
  update(request: Api.UpdateRequest): Promise<Api.UpdateResponse>;
  generate(request: Api.GenerateRequest, progress: Progress): Promise<Api.Generated>;
}

/** What changes agents and tools, and so can run commands. */
export interface Workshop {
  sources(name: string): Promise<Change.Sources>;
  save(name: string, request: Change.SaveRequest): Promise<Change.Saved>;
  propose(name: string, request: Change.EditRequest, progress: Progress): Promise<Change.Proposed>;
  apply(proposalId: string, progress: Progress): Promise<Change.Applied>;
  test(name: string, progress: Progress): Promise<Change.Tested>;
  correct(runId: string, request: Change.CorrectionRequest, progress: Progress): Promise<Change.Correction>;
  rename(name: string, request: Change.RenameRequest): Promise<Change.Renamed>;
  remove(name: string, request: Change.RemoveRequest): Promise<Change.Removed>;
  removed(): Promise<Change.Removed[]>;
  restore(id: string, request: Change.RestoreRequest): Promise<Change.Removed>;
  rollBack(name: string): Promise<Change.RolledBack>;
  addRegistry(request: Change.RegistryRequest): Promise<{ name: string }>;
  tools(): Promise<Change.ToolState[]>;
  review(name: string, request: Change.ReviewRequest, progress: Progress): Promise<Change.Reviewed>;
  addTools(request: Change.AddToolsRequest, progress: Progress): Promise<Change.AddedTools>;
  logIn(name: string, request: Change.LoginRequest, progress: Progress): Promise<{ logged_in: string[] }>;
}

export interface Services {
  info: Pick<Api.ServerInfo, 'version' | 'history' | 'default_model'>;
  reporter: Reporter;
  redact: Redact;
  /** A run's output for a caller that takes only text. */
  textOf: (result: RunResult) => string;
  agents(): Promise<Api.AgentSummary[]>;
  describe(name: string): Promise<Api.AgentDetail>;
  prepare(request: RunRequest): Promise<PreparedRun>;
  /** For a stored run that has stopped, or that waits. */
  prepareResume(id: string): Promise<PreparedRun>;
  /** The stored runs of the agents that are served. */
  history: {
    list(options: ListOptions): Promise<Api.RunListing[]>;
    timeline(id: string): Promise<Api.Timeline | undefined>;
    /** It lists every agent, which those who only follow or resume a run need not wait for. */
    servedAs(id: string): Promise<string | undefined>;
    /** Also of one that a trigger has taken in, and not yet started. */
    state(id: string): Promise<Api.RunState | undefined>;
    approvals(id: string): Promise<StoredApproval[]>;
    waiting(limit?: number): Promise<WaitingCall[]>;
    countWaiting(): Promise<number>;
    /** When its last attempt ended. Nothing while one goes on. */
    endOf(id: string): Promise<number | undefined>;
    /** Gives whether the call was open. Its run is then to be resumed. */
    answer(id: string, approvalId: string, decision: Api.Decision): Promise<boolean>;
    /** The runs of this project that have an answer which they have not yet acted on. */
    answered(): Promise<string[]>;
    /** For one that waits, or that another process has. */
    stop(id: string): Promise<void>;
  };
  explain(
    run: Pick<Api.RunState, 'run_id' | 'agent'>,
    call: Pick<WaitingCall, 'agent' | 'tool' | 'arguments'>,
  ): Promise<Api.ApprovalDetail>;
  /** Both are absent when the operator named the agents to serve. */
  management?: Management;
  workshop?: () => Promise<Workshop>;
}

/** For protocols that have no way to mark an agent as broken. */
export async function soundAgents(services: Services): Promise<Api.AgentSummary[]> {
  return (await services.agents()).filter(({ problem }) => !problem);
}
