import { dirname, resolve } from 'node:path';
import { agentOf, type Plan } from '../core/plan.ts';
import type { CaseRunner } from '../evals/run-cases.ts';
import type { App } from './app.ts';
import { attach, fitToPlan } from './attachments.ts';
import type { RunOptions } from './run.ts';

/** Runs test cases on an app. A case's files start at `folder`, by default the agent's. */
export function caseRunner(
  app: App,
  plan: Plan,
  options: RunOptions = {},
  folder: string = dirname(agentOf(plan).file),
): CaseRunner {
  return {
    run: (tested, input, hooks) => app.run(tested, input, { ...options, ...hooks, record: false }),
    attach: (names) =>
      fitToPlan(
        plan,
        names.map((name) => attach(name, resolve(folder, name))),
        app.workspace,
      ),
  };
}
