// An export is a promise for ever, so there are few. The types are those that a caller gives, gets or implements.
export { generateAgent, loadAgentConfig, resolveAgent, runAgent } from './app/library.ts';
export type { CallOptions, GenerateAgentOptions, MusterOptions, RunAgentOptions } from './app/options.ts';
export {
  Runtime,
  type Extractor,
  type Member,
  type MemberContext,
  type RuntimeOptions,
} from './app/runtime.ts';
export { isPath } from './catalog/reference.ts';
export type { OpenAgentConfig as AgentConfig } from './core/agent-config.ts';
export type { ApprovalRequest } from './core/approval.ts';
export type { Diagnostic, Place } from './core/diagnostic.ts';
export { MusterError, type ErrorCode, type ErrorData } from './core/errors.ts';
export type { RunEvent, RunResult } from './core/events.ts';
export type { Finding, PanelOutput, Signal } from './core/findings.ts';
export type { Message } from './core/message.ts';
export type { ResolvedAgent } from './core/plan.ts';
export type { Reporter } from './core/workspace.ts';
export { AgentRegistry } from './engine/panel/agent-registry.ts';
export type { FinishedRun } from './engine/run-plan.ts';
export type { Question } from './plastes/analysis.ts';
export type { Generation } from './plastes/result.ts';
