import { planAgent, type Planned, type PlanServices } from '../catalog/plan.ts';
import { resolveAgent } from '../catalog/resolve.ts';
import { readSettings, type Settings } from '../config/settings.ts';
import type { AgentConfig } from '../core/agent-config.ts';
import type { RunInput } from '../core/input.ts';
import type { Plan, ResolvedAgent } from '../core/plan.ts';
import type { Workspace } from '../core/workspace.ts';
import type { FinishedRun } from '../engine/run-plan.ts';
import { createModels, type Models } from '../models/models.ts';
import { createToolCatalog, type ToolCatalog } from '../tools/catalog.ts';
import { createToolbox, type Toolbox } from '../tools/toolbox.ts';
import { EXTRA_BUILTINS } from './builtins.ts';
import type { ReplayOptions } from './history-replay.ts';
import type { ResumeOptions } from './history-resume.ts';
import { AppHistory } from './history.ts';
import type { AppOptions } from './options.ts';
import { runLocally, type RunOptions } from './run.ts';

/** The parts, wired together. Its runs share loaded models and MCP servers until it is closed. */
export interface App {
  workspace: Workspace;
  options: AppOptions;
  settings: Settings;
  history: AppHistory;
  models: Models;
  tools: ToolCatalog;
  toolbox: Toolbox;
  resolve(reference?: string): Promise<ResolvedAgent>;
  /** Reports problems in files instead of throwing them. A reference that leads nowhere is still thrown. */
  check(agent?: string | AgentConfig): Promise<Planned>;
  plan(agent?: string | AgentConfig): Promise<Plan>;
  run(plan: Plan, input: RunInput, options?: RunOptions): Promise<FinishedRun>;
  /**
   * Goes on with a stored run, under its own id, after a kill, a cancellation, a failure or a request for
   * approval. A completed run gives its result. Rejects with `run_not_found`, or `already_exists` while it runs.
   */
  resume(id: string, options?: ResumeOptions): Promise<FinishedRun>;
  /** Repeats a stored run with no model and no tool. */
  replay(id: string, options?: ReplayOptions): Promise<FinishedRun>;
  close(): Promise<void>;
}

export function planOrThrow({ plan, failure }: Planned): Plan {
  if (!plan) throw failure;
  return plan;
}

export function openApp(workspace: Workspace, options: AppOptions = {}): App {
  const { autoInstall = true, allowPrivateNetwork = false } = options;
  const settings = readSettings(workspace.home);
  const models = createModels(workspace, { override: options.model, preferred: settings.model });
  const tools = createToolCatalog(workspace, EXTRA_BUILTINS);
  const toolbox = createToolbox(workspace, { extraBuiltins: EXTRA_BUILTINS, allowPrivateNetwork });

  /** For one plan, in which a panel may name the same agent thousands of times. */
  function planServices(): PlanServices {
    const resolved = new Map<string, ResolvedAgent>();
    return {
      workspace,
      tools,
      async resolve(reference, from) {
        const key = JSON.stringify([reference, from]);
        const agent = resolved.get(key) ?? (await resolveAgent(workspace, reference, { from, autoInstall }));
        resolved.set(key, agent);
        return agent;
      },
      modelIsChosen: () => models.isChosen(),
    };
  }

  const app: App = {
    workspace,
    options,
    settings,
    history: new AppHistory(workspace, settings),
    models,
    tools,
    toolbox,
    resolve: (reference) => resolveAgent(workspace, reference, { autoInstall, defaultAgent: settings.agent }),
    check: async (agent) =>
      planAgent(typeof agent === 'object' ? agent : (await app.resolve(agent)).path, planServices()),
    plan: async (agent) => planOrThrow(await app.check(agent)),
    run: (plan, input, runOptions = {}) => runLocally(app, plan, input, runOptions),
    resume: async (id, given = {}) => (await import('./history-resume.ts')).resumeRun(app, id, given),
    replay: async (id, given = {}) => (await import('./history-replay.ts')).replayRun(app, id, given),
    async close() {
      await Promise.all([app.history.shutDown(), toolbox.close(), models.close()]);
    },
  };
  return app;
}

export async function usingApp<T>(
  workspace: Workspace,
  options: AppOptions,
  work: (app: App) => Promise<T>,
): Promise<T> {
  const app = openApp(workspace, options);
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}
