// The two ways to run a row. In both, one that an earlier pass cut short keeps its finished calls.
import type { App } from '../../app/app.ts';
import { attach, fitToPlan } from '../../app/attachments.ts';
import type { RunOptions } from '../../app/run.ts';
import type { Temporal } from '../../app/temporal.ts';
import type { Item } from '../../batch/items.ts';
import { stopsTheBatch, type Batch } from '../../batch/run-batch.ts';
import type { RunInput } from '../../core/input.ts';
import type { Plan } from '../../core/plan.ts';

function inputOf({ text, file }: Item, plan: Plan, { workspace }: App): RunInput {
  return { text, attachments: file ? fitToPlan(plan, [attach(file.name, file.path)], workspace) : [] };
}

export function localRunner(app: App, plan: Plan, options: RunOptions): Batch['run'] {
  return async (item, { runId: id, isKnown }) => {
    if (isKnown && (await app.history.get(id))) return app.resume(id, options);
    return app.run(plan, inputOf(item, plan, app), { ...options, id });
  };
}

export function temporalRunner(app: App, temporal: Temporal, plan: Plan, options: RunOptions): Batch['run'] {
  const runRow = temporal.rows(plan);
  return async (item, { runId: id, isKnown, result }) =>
    runRow(inputOf(item, plan, app), {
      ...options,
      id,
      isKnown,
      // A row that has a result gets here only under --retry-failed.
      repeatIf: (error) => result !== undefined || stopsTheBatch(error),
    });
}
