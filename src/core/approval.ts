import type { Span } from './events.ts';
import type { JsonObject } from './json.ts';

/** A call that would write or execute. */
export interface ApprovalRequest {
  span: Span;
  agent: string;
  tool: string;
  args: JsonObject;
}

export type Approve = (request: ApprovalRequest, signal: AbortSignal) => boolean | Promise<boolean>;

/** Decides whether an agent from an added registry may do what it asks to. */
export type Agree = (question: string) => Promise<boolean>;
