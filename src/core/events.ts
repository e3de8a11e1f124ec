import type { Message } from './message.ts';
import type { ErrorData } from './errors.ts';
import type { MemberReport } from './findings.ts';
import type { JsonObject } from './json.ts';
import type { ModelReply, Usage } from './model.ts';
import type { PlannedAgent } from './plan.ts';
import type { ToolResult } from './tool.ts';

/**
 * Where in a run something happens, such as `router/2/1:billing/1`: an agent, its second step, that
 * step's first call, and so on. It is the same each time a run is repeated, and a child's span is
 * its parent's, a slash, and one more part.
 */
export type Span = string;

/** How an agent came to run. */
export type Via = 'root' | 'route' | 'delegation' | 'handoff' | 'step' | 'member' | 'synthesiser';

export type RunEvent = { span: Span } & (
  | { type: 'agent_started'; agent: string; kind: PlannedAgent['kind']; via: Via }
  | { type: 'agent_finished'; agent: string; output?: unknown; error?: ErrorData }
  /** Why rules or examples picked a sub-agent, or why they picked none. `examples` are those that decided. */
  | { type: 'routed'; agent: string; to?: string; reason: string; examples?: string[] }
  | { type: 'model_started'; model: string }
  /** `final` is set when the text is to be the answer of the whole run, unless tool calls follow it. */
  | { type: 'text_delta'; text: string; final: boolean }
  /** Withdraws the text of this span so far. */
  | { type: 'model_retried'; reason: string }
  | { type: 'model_finished'; model: string; reply: ModelReply }
  | { type: 'tool_started'; tool: string; args: JsonObject; readOnly: boolean }
  | { type: 'tool_finished'; tool: string; result: ToolResult }
  /** A person said no, so the call never started. */
  | { type: 'tool_declined'; tool: string; args: JsonObject; reason?: string }
  | { type: 'panel_started'; members: string[]; signals: number }
  | { type: 'member_started'; member: string }
  | { type: 'member_finished'; member: string; report: MemberReport }
  | { type: 'warning'; message: string }
);

/** A call that waits in the history for a person. */
export interface WaitingCall {
  approval_id: string;
  run_id: string;
  /** The one that makes the call, which may be a sub-agent. */
  agent: string;
  tool: string;
  arguments: JsonObject;
  /** ISO 8601. */
  asked_at: string;
  /** The call was started before an interruption, and may have had its effect. */
  in_doubt?: boolean;
}

export interface RunResult {
  run_id: string;
  agent: string;
  status: 'completed' | 'failed' | 'cancelled';
  /** Text; the parsed value under an `output_schema`; a `PanelOutput` for a panel; else `null`. */
  output: unknown;
  /** The sub-agents that the root agent called, by name. */
  delegated_to: string[];
  /** For the whole tree. */
  usage: Usage;
  /** In the currency of the settings' `prices`. Absent unless every model that it used has one. */
  cost?: number;
  warnings: string[];
  error?: ErrorData;
  /** With the error `needs_approval`: the calls that wait. An answer to one carries the run on. */
  waiting_for?: WaitingCall[];
}

export interface FinishedRun extends RunResult {
  /** The conversation, to go on from. */
  messages: Message[];
}
