// Which agents a server has, and their plans. A caller's text is only ever looked up among their names.
import type { ServerParts } from './parts.ts';
import { listAgents, type ListedAgent } from '../../resolver/names/list.ts';
import { findProjectAgent } from '../../resolver/names/project-agents.ts';
import { readAgentFile } from '../../config/agent-file.ts';
import { MusterError } from '../../core/errors.ts';
import { agentOf, filesOf, type Plan } from '../../core/plan.ts';
import { suggest } from '../../core/suggest.ts';
import { clip } from '../../core/text.ts';
import { statIfPresent } from '../../system/files.ts';

/** An edit to an agent's file or tool library shows at once. Anything else that a plan rests on shows after this. */
const MAX_PLAN_AGE_MS = 1000;

export interface ServedAgents {
  /** When the operator named the agents: the names that their runs have in the history. */
  only?: Set<string>;
  list(): Promise<ListedAgent[]>;
  find(name: string): Promise<ListedAgent>;
  /** A run has the `name` in its agent's file, and the agent may be served under another. */
  nameAt(file: string): Promise<string | undefined>;
  namesOfRuns(name: string): Promise<string[]>;
  plan(name: string): Promise<Plan>;
  /** For a name or a path that the operator wrote. */
  planOwn(reference: string): Promise<Plan>;
}

interface Cached {
  plan: Plan;
  files: string[];
  stamp: string;
  at: number;
}

function stampOf(files: string[]): string {
  return files
    .map(statIfPresent)
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`)
    .join();
}

function cachePlans(make: (name: string) => Promise<Plan>): (name: string) => Promise<Plan> {
  const cache = new Map<string, Cached>();
  const underWay = new Map<string, Promise<Plan>>();

  async function renew(name: string): Promise<Plan> {
    const plan = await make(name);
    const files = filesOf(plan);
    cache.set(name, { plan, files, stamp: stampOf(files), at: performance.now() });
    return plan;
  }

  return async (name) => {
    const known = cache.get(name);
    if (known && performance.now() - known.at < MAX_PLAN_AGE_MS && stampOf(known.files) === known.stamp)
      return known.plan;
    const renewal = underWay.get(name) ?? renew(name).finally(() => underWay.delete(name));
    underWay.set(name, renewal);
    return renewal;
  };
}

function notServed(name: string, names: string[]): MusterError {
  const shown = clip(name, 100);
  const likely = suggest(shown, names);
  return new MusterError('agent_not_found', `No agent named '${shown}' is served here.`, {
    hint: likely ? `Did you mean '${likely}'?` : 'Give the name of a listed agent. A path is never accepted.',
  });
}

/** A fault in one of these stops the server from starting. */
async function namedAgents(parts: ServerParts, references: string[]): Promise<Map<string, ListedAgent>> {
  const agents = new Map<string, ListedAgent>();
  for (const reference of references) {
    const resolved = await parts.resolve(reference);
    const { description } = agentOf(await parts.plan(resolved.path));
    if ((agents.get(resolved.name) ?? resolved).path !== resolved.path) {
      throw new MusterError('duplicate_agent', `Two of the agents are named ${resolved.name}.`, {
        hint: 'Callers pick an agent by its name, so rename one.',
      });
    }
    agents.set(resolved.name, { ...resolved, description, installed: true });
  }
  return agents;
}

/** With no references, every agent that `muster list` shows. */
export async function servedAgents(
  parts: ServerParts,
  references: string[],
  ofTriggers: string[],
): Promise<ServedAgents> {
  const named = references.length > 0 ? await namedAgents(parts, references) : undefined;
  const list = async (): Promise<ListedAgent[]> =>
    named ? [...named.values()] : listAgents(parts.workspace);
  let lastListed = new Set<string>();

  async function find(name: string): Promise<ListedAgent> {
    const agents = await list();
    lastListed = new Set(agents.map((agent) => agent.name));
    const found = agents.find((agent) => agent.name === name);
    if (!found) throw notServed(name, [...lastListed]);
    return found;
  }

  const nameAt: ServedAgents['nameAt'] = async (file) =>
    (await list()).find(({ path }) => path === file)?.name;

  async function namesOfRuns(name: string): Promise<string[]> {
    const path = (findProjectAgent(parts.workspace, name) ?? (await list()).find((one) => one.name === name))
      ?.path;
    const written = path && statIfPresent(path) && (await readAgentFile(path)).config?.name;
    return [...new Set([name, written || name])];
  }

  const plan = cachePlans(async (name) => {
    if (named) return parts.plan((await find(name)).path);
    // Listing reads every agent's file, which one that is still in the project need not wait for.
    if (!lastListed.has(name) || !findProjectAgent(parts.workspace, name)) await find(name);
    return parts.plan(name);
  });
  const planOwn = cachePlans((reference) => parts.plan(reference));
  const plans = await Promise.all([...Array.from(named?.keys() ?? [], plan), ...ofTriggers.map(planOwn)]);
  return {
    list,
    find,
    nameAt,
    namesOfRuns,
    plan,
    planOwn,
    only: named && new Set(plans.map((each) => agentOf(each).name)),
  };
}
