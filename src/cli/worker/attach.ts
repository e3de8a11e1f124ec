import type { TemporalFlags } from '../../runners/temporal/temporal-runner.ts';
import type { Plan } from '../../core/plan.ts';
import type { Cli, Outcome } from '../command.ts';
import { showRun, type ShowOptions } from '../run/show-run.ts';
import { withApp } from '../with-app.ts';
import { withTemporal } from '../with-runner.ts';

/** The plan is with the workflow. Without it, a panel is shown as lines and not as a board. */
const UNKNOWN_PLAN: Plan = { root: '', agents: {} };

interface AttachFlags extends TemporalFlags, ShowOptions {
  decline?: boolean;
}

export function attach(cli: Cli, id: string, flags: AttachFlags): Promise<Outcome> {
  return withApp(cli, {}, (app) =>
    withTemporal(app, flags, async (temporal) => {
      const display = await showRun(cli, UNKNOWN_PLAN, flags);
      const options = flags.decline ? { ...display.options, approve: () => false } : display.options;
      return display.finish(await temporal.resume(id, options));
    }),
  );
}
