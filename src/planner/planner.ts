import type { AgentConfig } from '../core/agent-config.ts';
import type { Plan, ResolvedAgent } from '../core/plan.ts';
import { isReservedName } from '../resolver/names/bundled.ts';
import { resolveAgent } from '../resolver/names/resolve.ts';
import { planAgent, type Draft, type Planned, type PlanServices } from './plan.ts';

/** With no reference, each takes the default agent. */
export interface Planner {
  resolve(reference?: string): Promise<ResolvedAgent>;
  /** Reports problems in files instead of throwing them. A reference that leads nowhere is still thrown. */
  check(agent?: string | AgentConfig, draft?: Draft): Promise<Planned>;
  plan(agent?: string | AgentConfig): Promise<Plan>;
}

export function planOrThrow({ plan, failure }: Planned): Plan {
  if (!plan) throw failure;
  return plan;
}

export function createPlanner(
  services: Omit<PlanServices, 'resolve'>,
  { autoInstall, defaultAgent }: { autoInstall: boolean; defaultAgent?: string },
): Planner {
  const { workspace } = services;

  /** For one plan, in which a panel may name the same agent thousands of times. */
  function rememberingResolver(isDraft: boolean): PlanServices['resolve'] {
    const resolved = new Map<string, ResolvedAgent>();
    return async (reference, from) => {
      const key = JSON.stringify([reference, from]);
      // A name that is half typed must not install a stranger's agent.
      const options = { from, autoInstall: autoInstall && (!isDraft || isReservedName(reference)) };
      const agent = resolved.get(key) ?? (await resolveAgent(workspace, reference, options));
      resolved.set(key, agent);
      return agent;
    };
  }

  const resolve: Planner['resolve'] = (reference) =>
    resolveAgent(workspace, reference, { autoInstall, defaultAgent });
  const check: Planner['check'] = async (agent, draft) =>
    planAgent(typeof agent === 'object' ? agent : (await resolve(agent)).path, {
      ...services,
      draft,
      resolve: rememberingResolver(draft !== undefined),
    });
  return { resolve, check, plan: async (agent) => planOrThrow(await check(agent)) };
}
