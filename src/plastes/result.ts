import type { AgentConfig, When, InputConfig, InputValue } from '../core/agent-config.ts';
import type { Usage } from '../core/model.ts';
import type { Question } from '../core/question.ts';
import type { Analysis } from './analysis.ts';
import type { ToolStatus } from './choose-tools.ts';
import type { TriedCase, Measured } from './context.ts';

export type Generation = Created | NeedsClarification;

export interface NeedsClarification {
  status: 'needs_clarification';
  questions: Question[];
  /** A model's name, or `reader`. */
  analysed_by: string;
  /** Of the analysis. */
  usage?: Usage;
}

export interface Created {
  status: 'created';
  questions: [];
  /** A model's name, or `reader`. */
  analysed_by: string;
  analysis: Analysis;
  /** Of the analysis, not of the cases that were tried. */
  usage?: Usage;
  name: string;
  /** The name that it would have had, which is another agent's. */
  name_taken?: string;
  /** Absolute paths of the agent's files, the main one first. */
  files: string[];
  tools: ToolStatus[];
  /** `file` is absent for an agent that existed already. */
  sub_agents: { name: string; file?: string; when?: When }[];
  /** Empty when the cases were not tried. */
  tests: TriedCase[];
  /** An input that suits the agent, from its first case. */
  example?: string;
  /** The rules of its main file. */
  deny?: string[];
  /** The rules to run it with, for the calls that the request leaves to the agent. */
  allow?: string[];
  /** The text of a trigger file, when the request says when the agent is to run. */
  trigger?: string;
  /** Those that its tools need. */
  variables?: string[];
  /** Addresses and commands that the request names, and that were not reached for their tools. */
  offered_sources?: string[];
  /** Skills at hand that may fit, and that it was not given. */
  offered_skills?: string[];
  /** Those that its main file declares. */
  inputs?: Record<string, InputConfig>;
  /** Values that suit them, from its first case. */
  example_inputs?: Record<string, InputValue>;
  examples?: { file: string; total: number };
  /** How it routes its examples, each held out in turn. */
  held_out?: Measured;
  /** An earlier run wrote these files for the same request, and nothing was changed. */
  reused: boolean;
  /** Only in a dry run: the text of each file, by path. */
  contents?: Record<string, string>;
}

/** An agent's sub-agents, members or steps. `agent` is the reference, where it differs from the name. */
export function partsOf(
  config: AgentConfig,
): { name: string; agent?: string; when?: When; description?: string; expected_behavior?: string }[] {
  const parts =
    config.kind === 'panel' ? config.members : config.kind === 'sequence' ? config.steps : config.sub_agents;
  return (parts ?? []).map((part) => (typeof part === 'string' ? { name: part } : part));
}
