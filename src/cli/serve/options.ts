import type { App } from '../../app/app.ts';
import { listAgents } from '../../resolver/names/list.ts';
import type { AppOptions } from '../../core/options.ts';
import type { ServeOptions } from '../../server/backend/backend.ts';
import type { Cli } from '../command.ts';
import { approvals, warnOfRules } from '../run/approvals.ts';

export interface ServingFlags extends AppOptions {
  yes?: boolean;
  allow?: string[];
}

/** The terminal is never asked for an approval: it is not the operator who is waiting for the answer. */
export function servingOptions(cli: Cli, agents: string[], { yes, allow }: ServingFlags): ServeOptions {
  return { agents, approvals: { allow, ...(yes && approvals(cli, true)) } };
}

/** A rule may be meant for any of the agents, so it is checked against all that load. */
export async function warnOfServedRules(
  cli: Cli,
  app: App,
  references: string[],
  { allow }: ServingFlags,
): Promise<void> {
  if (!allow) return;
  const served =
    references.length > 0 ? references : (await listAgents(app.workspace)).map(({ path }) => path);
  const plans = await Promise.all(served.map((reference) => app.plan(reference).catch(() => undefined)));
  await warnOfRules(
    cli,
    plans.flatMap((plan) => Object.values(plan?.agents ?? {})),
    allow,
  );
}
