// The commands that start a stored run's agent again.
import { currentPlan } from '../../runners/local/resume.ts';
import { MusterError } from '../../core/errors.ts';
import type { Cli, Outcome } from '../command.ts';
import { converse, type RunFlags } from '../run/run.ts';
import { showRun, withWayOn } from '../run/show-run.ts';
import { withApp } from '../with-app.ts';
import { findRun } from './store.ts';

export function resume(cli: Cli, given: string, flags: RunFlags): Promise<Outcome> {
  return withApp(cli, flags, async (app) => {
    const { run_id, status } = await findRun(app.history, given);
    if (status === 'completed')
      cli.workspace.reporter.note(`${run_id} has already completed. This was its result.`);
    const display = await showRun(cli, await app.history.plan(run_id), flags);
    const finished = await app.resume(run_id, display.options);
    return withWayOn(app, finished, await display.finish(finished));
  });
}

export function replay(cli: Cli, given: string, flags: RunFlags): Promise<Outcome> {
  return withApp(cli, flags, async (app) => {
    const { run_id } = await findRun(app.history, given);
    const display = await showRun(cli, await app.history.plan(run_id), flags);
    return display.finish(await app.replay(run_id, display.options));
  });
}

export function continueRun(cli: Cli, given: string, words: string[], flags: RunFlags): Promise<Outcome> {
  return withApp(cli, flags, async (app) => {
    const { run_id, status, setup } = await findRun(app.history, given);
    if (status !== 'completed') {
      throw new MusterError('usage', `The run ${run_id} has not completed.`, {
        hint: `Finish it first: \`muster runs resume ${run_id}\`.`,
      });
    }
    const plan = await currentPlan(app, await app.history.plan(run_id));
    const earlier = {
      id: run_id,
      messages: await app.history.conversation(run_id),
      values: setup.input.values,
    };
    return converse(cli, app, plan, { prompt: words.join(' '), earlier }, { ...flags, mcp: setup.mcp });
  });
}
