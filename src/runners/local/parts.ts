import type { AppOptions } from '../../core/options.ts';
import type { Plan } from '../../core/plan.ts';
import type { Workspace } from '../../core/workspace.ts';
import type { RunLog } from '../../history/run-log.ts';
import type { Models } from '../../models/models.ts';
import type { Toolbox } from '../../tools/calling/toolbox.ts';

/** What runs in this process share. */
export interface LocalParts {
  workspace: Workspace;
  options: AppOptions;
  models: Models;
  toolbox: Toolbox;
  history: RunLog;
  plan(file: string): Promise<Plan>;
  /** Lends parts of their own to a run that was started in another folder, or with other options. */
  usingOthers<T>(
    workspace: Workspace,
    options: AppOptions,
    work: (parts: LocalParts) => Promise<T>,
  ): Promise<T>;
}
