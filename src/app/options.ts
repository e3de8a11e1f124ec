// The options of the library's functions. The package ships every type that these reach, so they reach little.
import type { Approve } from '../core/approval.ts';
import type { RunEvent } from '../core/events.ts';
import type { Message } from '../core/message.ts';
import type { Question } from '../plastes/analysis.ts';
import type { GenerateOptions } from '../plastes/generate.ts';
import type { WorkspaceOptions } from '../system/workspace.ts';

export interface AppOptions {
  /** Overrides every agent's model. */
  model?: string;
  /** Default: true. */
  autoInstall?: boolean;
  /** Lets `fetch_url` reach private and loopback addresses. */
  allowPrivateNetwork?: boolean;
}

export interface MusterOptions extends WorkspaceOptions, AppOptions {}

export interface CallOptions {
  /** Files or folders to attach. */
  files?: string[];
  /** False keeps the run out of the history. */
  record?: boolean;
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  /** Decides on each call that writes or executes. Without it, such a call stops the run. */
  approve?: Approve;
  /** Decides whether an agent from an added registry may do what it asks to. Without it, the run stops. */
  agree?: (question: string) => Promise<boolean>;
}

export interface RunAgentOptions extends MusterOptions, CallOptions {
  /** The earlier turns of a conversation. */
  history?: Message[];
}

export interface Session {
  signal?: AbortSignal;
  /** Answers a question on the spot. Without it, questions come back in the result. */
  ask?: (question: Question) => Promise<string>;
}

export interface GenerateAgentOptions extends GenerateOptions, Session, WorkspaceOptions {
  /** `provider/model`. Default: the user's. */
  model?: string;
}
