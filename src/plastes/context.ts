import type { TestCase } from '../core/agent-config.ts';
import type { Example, HeldOut } from '../core/examples.ts';
import type { Model } from '../core/model.ts';
import type { ResolvedAgent } from '../core/plan.ts';
import type { Question } from '../core/question.ts';
import type { Tool } from '../core/tool.ts';
import type { Workspace } from '../core/workspace.ts';
import type { SearchTools } from './analysis.ts';

/** All that Plastes needs of the rest of Muster. */
export interface PlastesContext {
  workspace: Workspace;
  signal: AbortSignal;
  /** Called only when there is something to ask, so that a repeated request loads no model. */
  openModel(): Promise<Model>;
  tools: Tool[];
  /** Among `tools`, unless others are given. */
  searchTools: (text: string, limit: number, among?: Tool[]) => ReturnType<SearchTools>;
  /** The sound agents that a name resolves to. */
  agents: KnownAgent[];
  isReservedName: (name: string) => boolean;
  /** Hides the secrets in a text. */
  redact(text: string): string;
  /** Runs the `tests` of an agent file, or these instead, with every tool that writes stubbed. */
  tryCases: (file: string, tests?: TestCase[]) => Promise<TriedCase[]>;
  /** How the router in a file does on its examples. */
  measure(file: string, examples: Example[]): Promise<Measured>;
  /** Absent when there is nobody to ask. */
  ask?: (question: Question) => Promise<string>;
}

export type KnownAgent = ResolvedAgent & { description: string };

export type Measured = HeldOut & {
  /** The share right. */
  after: number;
  /** `null` when none could be had, and spelling alone decides. */
  embedder: string | null;
};

export interface TriedCase {
  name: string;
  input: string;
  /** `not_run` means that the case could not be judged here, such as for want of a capable model. */
  status: 'passed' | 'failed' | 'not_run';
  passed: boolean;
  problems: string[];
  /** Why a `when` rule chose the sub-agent. Absent when the model did. */
  routed_by?: string;
}

/** A request, with what the user has added to it. */
export interface Brief {
  request: string;
  /** An answer given on the command line comes without its question. */
  answers: { question?: string; answer: string }[];
}

/** Everything that the user said, as one text. */
export function wordsOf({ request, answers }: Brief): string {
  return [request, ...answers.map(({ answer }) => answer)].join('\n');
}

export interface Session {
  signal?: AbortSignal;
  /** Answers a question on the spot. Without it, questions come back in the result. */
  ask?: (question: Question) => Promise<string>;
}
