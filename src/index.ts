// An export is a promise for ever, so there are few.
export {
  loadAgentConfig,
  resolveAgent,
  runAgent,
  type CallOptions,
  type MusterOptions,
} from './app/library.ts';
export { generateAgent, type GenerateAgentOptions } from './app/plastes.ts';
export { Runtime, type Member, type MemberContext, type RuntimeOptions } from './app/runtime.ts';
export { isPath } from './catalog/reference.ts';
export type { OpenAgentConfig as AgentConfig } from './core/agent-config.ts';
export type { Diagnostic } from './core/diagnostic.ts';
export { MusterError, type ErrorCode } from './core/errors.ts';
export type { RunEvent, RunResult } from './core/events.ts';
export type { Finding, PanelOutput, Signal } from './core/findings.ts';
export type { ResolvedAgent } from './core/plan.ts';
export { AgentRegistry } from './engine/panel/agent-registry.ts';
