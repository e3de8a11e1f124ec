// The options of the API's functions. The package ships every type that these reach, so they reach little.
import type { Session } from '../plastes/context.ts';
import type { AppOptions, CallOptions } from '../core/options.ts';
import type { Message } from '../core/message.ts';
import type { GenerateOptions } from '../plastes/generate.ts';
import type { WorkspaceOptions } from '../system/workspace.ts';

export interface MusterOptions extends WorkspaceOptions, AppOptions {}

export interface RunAgentOptions extends MusterOptions, CallOptions {
  /** The earlier turns of a conversation. */
  history?: Message[];
}

export interface GenerateAgentOptions extends GenerateOptions, Session, WorkspaceOptions {
  /** `provider/model`. Default: the user's. */
  model?: string;
}
