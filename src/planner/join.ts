import { agentOf, type PanelAgent, type Plan } from '../core/plan.ts';
import { withUniqueNames } from './agent.ts';

/**
 * For a panel made on the spot. When one of those named is itself a panel, the others join it, and
 * share its extractors and settings.
 */
export function joiningNamedPanel(plan: Plan): Plan {
  const { id, members } = agentOf(plan) as PanelAgent;
  for (const member of members) {
    const panel = 'agent' in member && agentOf(plan, member.agent);
    if (!panel || panel.kind !== 'panel') continue;
    const others = members.filter((other) => other !== member);
    const joined = { ...panel, id, members: withUniqueNames([...panel.members, ...others]) };
    return { ...plan, agents: { ...plan.agents, [id]: joined } };
  }
  return plan;
}
