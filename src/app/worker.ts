import type { Workspace } from '../core/workspace.ts';
import type { Cluster } from '../hosts/temporal/cluster.ts';
import { requirePackages } from '../hosts/temporal/packages.ts';
import type { Setting } from '../hosts/temporal/protocol.ts';
import type { Equip } from '../hosts/temporal/worker/activities.ts';
import type { WorkerSettings } from '../hosts/temporal/worker/worker.ts';
import { openApp, type App } from './app.ts';

/** Works for any client until the signal aborts. Runs with the same setting share models and MCP servers. */
export async function serveQueue(
  workspace: Workspace,
  cluster: Cluster,
  settings: WorkerSettings,
): Promise<void> {
  requirePackages('worker');
  const { runWorker } = await import('../hosts/temporal/worker/worker.ts');
  const apps = new Map<string, App>();

  function appFor(setting: Setting): App {
    const { cwd = workspace.cwd, ...options } = setting;
    const key = JSON.stringify(setting);
    const app = apps.get(key) ?? openApp({ ...workspace, cwd }, options);
    apps.set(key, app);
    return app;
  }
  // Models do not depend on the client's folder, and an embedded one is too large to load for each.
  const equip: Equip = ({ model, ...forTools }) => ({
    models: appFor({ model }).models,
    toolbox: appFor(forTools).toolbox,
  });

  try {
    // A fault in the worker's own settings shows now, and not in somebody's run.
    appFor({});
    await runWorker(workspace, cluster, equip, settings);
  } finally {
    await Promise.all(Array.from(apps.values(), (app) => app.close()));
  }
}
