import type {
  Limits,
  McpServer,
  ModelChoice,
  When,
  InputConfig,
  InputValue,
  WorkedExample,
} from './agent-config.ts';
import { MusterError } from './errors.ts';
import type { ExampleSet } from './examples.ts';
import type { JsonSchema } from './json.ts';
import type { Tool } from './tool.ts';

/** An agent with all that it refers to, resolved, as plain JSON. Variables are not yet expanded. */
export interface Plan {
  root: AgentId;
  /** Flat, so that agents may refer to each other in a circle. */
  agents: Record<AgentId, PlannedAgent>;
}

/** The main file's absolute path, with `#name` for an agent defined inside another's file. */
export type AgentId = string;

export type AgentSource = 'path' | 'bundled' | 'project' | 'installed' | 'registry';

/** What a reference resolves to. */
export interface ResolvedAgent {
  name: string;
  source: AgentSource;
  /** The main file. */
  path: string;
  /** The added registry that it was installed from. */
  registry?: string;
  version?: string;
  /** A project agent that a bundled name hides. */
  shadows?: string;
}

export type PlannedAgent = ModelAgent | PanelAgent | SequenceAgent;

interface PlannedCommon {
  id: AgentId;
  name: string;
  description: string;
  file: string;
  /** The files that it extends, the nearest first. */
  bases?: string[];
  /** The default of a `file` is its text. */
  inputs?: Record<string, InputConfig>;
  prompt?: string;
  /** Absent means the parent's, else the user's default. */
  model?: ModelChoice;
  limits: Limits;
  outputKey?: string;
  /** It holds for the agents below, too. */
  deny?: string[];
  /** The tools that it declares, whether for its model, as extractors or as members. */
  tools: Tool[];
}

export interface ModelAgent extends PlannedCommon {
  kind: 'agent';
  /** It runs elsewhere, and its one tool is the call. */
  remote?: boolean;
  /** With the text of its `files`. */
  instruction: string;
  workedExamples?: WorkedExample[];
  reads: string[];
  addDate: boolean;
  callFirst?: boolean;
  reminder?: string;
  /** Names in `tools` that the model is offered. */
  offered: string[];
  /** Names in `tools` that run before the model. */
  prefetch: string[];
  deny: string[];
  mcpServers: Record<string, McpServer>;
  /** The file that declares a server, where that is not the agent's. Its command starts in that folder. */
  serverFiles?: Record<string, string>;
  skills?: Skill[];
  /** The text of the project's `AGENTS.md` files. */
  projectInstructions?: string;
  subAgents: SubAgent[];
  examples?: ExampleSet;
  outputSchema?: JsonSchema;
  ownFiles: Record<string, string>;
}

export interface SubAgent {
  name: string;
  agent: AgentId;
  description: string;
  expectedBehavior?: string;
  when?: When;
  handoff?: boolean;
  inputs?: Record<string, InputValue>;
  modelInputs?: string[];
}

/** An Agent Skill. Its text stays in its folder until the model asks for it. */
export interface Skill {
  name: string;
  description: string;
  folder: string;
  /** A hash of its instructions. */
  digest: string;
  /** The name by which it was looked up, when no path led to it. */
  foundAs?: string;
}

export const LOAD_SKILL = 'load_skill';

export interface PanelAgent extends PlannedCommon {
  kind: 'panel';
  members: PlannedMember[];
  /** Names in `tools`. */
  extractors: string[];
  synthesiser?: AgentId;
  /** Members, and the synthesiser, that were left out because they need a model and none is set. */
  skipped: string[];
  /** Members without whose result it fails, whether or not they take part. */
  required?: string[];
  maxParts?: number;
  quorum?: number;
  concurrency?: number;
  timeoutSeconds?: number;
}

export type PlannedMember = { name: string; sees?: string[] } & ({ agent: AgentId } | { tool: string });

export interface SequenceAgent extends PlannedCommon {
  kind: 'sequence';
  steps: { name: string; agent: AgentId }[];
  parallel: boolean;
  repeat: number;
  until?: string;
}

export function agentOf(plan: Plan, id: AgentId = plan.root): PlannedAgent {
  const agent = plan.agents[id];
  if (!agent) throw new MusterError('internal', `The plan holds no agent ${id}.`);
  return agent;
}

/** The agents that this one may start. */
export function referencesOf(agent: PlannedAgent): AgentId[] {
  if (agent.kind === 'agent') return agent.subAgents.map((subAgent) => subAgent.agent);
  if (agent.kind === 'sequence') return agent.steps.map((step) => step.agent);
  const members = agent.members.flatMap((member) => ('agent' in member ? member.agent : []));
  return agent.synthesiser ? [...members, agent.synthesiser] : members;
}

/** The agent itself, and all that it may come to start. */
export function agentsFrom({ agents }: Pick<Plan, 'agents'>, first: PlannedAgent): PlannedAgent[] {
  const found = new Set([first]);
  for (const agent of found)
    for (const next of referencesOf(agent).flatMap((id) => agents[id] ?? [])) found.add(next);
  return [...found];
}

export function toolsOf({ agents }: Plan): Tool[] {
  return Object.values(agents).flatMap(({ tools }) => tools);
}

export function denyRulesOf({ agents }: Plan): string[] {
  return Object.values(agents).flatMap(({ deny }) => deny ?? []);
}

export function hasExamples(agent: PlannedAgent): agent is ModelAgent & { examples: ExampleSet } {
  return agent.kind === 'agent' && agent.examples !== undefined;
}

/** The agent files, bases, examples and tool libraries that a plan was made from. */
export function filesOf({ agents }: Plan): string[] {
  const files = Object.values(agents).flatMap((agent) => [
    agent.file,
    ...(agent.bases ?? []),
    ...(hasExamples(agent) ? [agent.examples.file] : []),
    ...agent.tools.flatMap(({ library }) => library?.file ?? []),
  ]);
  return [...new Set(files)];
}

/** The file that declares one of an agent's MCP servers. */
export function serverFileOf(agent: PlannedAgent, server: string): string {
  const files = (agent.kind === 'agent' && agent.serverFiles) || {};
  return (Object.hasOwn(files, server) && files[server]) || agent.file;
}

export function hasMcpServers(agent: PlannedAgent): boolean {
  return agent.kind === 'agent' && Object.keys(agent.mcpServers).length > 0;
}

export function hasTools(agent: PlannedAgent): boolean {
  return agent.tools.length > 0 || hasMcpServers(agent);
}

/** An agent that code makes and no file describes. It has nothing but what it is given. */
export function bareAgent(given: Pick<ModelAgent, 'id' | 'name' | 'file'> & Partial<ModelAgent>): ModelAgent {
  const lists = { tools: [], offered: [], prefetch: [], reads: [], deny: [], subAgents: [] };
  const settings = { limits: {}, addDate: false, mcpServers: {}, ownFiles: {} };
  return { kind: 'agent', description: '', instruction: '', ...lists, ...settings, ...given };
}

/**
 * The root's model, with an instruction for one job and no tool. It keeps the agent's file, so that consent to that
 * model is still asked for. Its id is no file's, so a resume never gives it the agent's tools.
 */
export function modelAlone(plan: Plan, job: string, instruction: string): Plan {
  const { name, file, bases, model } = agentOf(plan);
  const agent = bareAgent({ id: `${file}#${job}`, name, file, bases, model, instruction });
  return { root: agent.id, agents: { [agent.id]: agent } };
}
