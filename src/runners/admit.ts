import { MusterError } from '../core/errors.ts';
import type { Plan } from '../core/plan.ts';
import type { Workspace } from '../core/workspace.ts';
import { ensureConsent } from '../resolver/consent/consent.ts';
import type { RunOptions } from './runner.ts';

function nobodyToAsk(question: string): Promise<never> {
  return Promise.reject(new MusterError('needs_approval', question, { remedy: { action: 'agree' } }));
}

/** The plan as it will run, once the user has agreed to it. */
export async function admit(
  workspace: Workspace,
  plan: Plan,
  { mcp, agree = nobodyToAsk }: RunOptions,
): Promise<Plan> {
  const withoutServers = (): Plan['agents'] =>
    Object.fromEntries(
      Object.entries(plan.agents).map(([id, agent]) => [
        id,
        agent.kind === 'agent' ? { ...agent, mcpServers: {} } : agent,
      ]),
    );
  const admitted = mcp === false ? { ...plan, agents: withoutServers() } : plan;
  await ensureConsent(workspace, admitted, agree);
  return admitted;
}
