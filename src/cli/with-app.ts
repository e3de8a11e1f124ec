import type { AppOptions } from '../core/options.ts';
import { usingApp, type App } from '../app/app.ts';
import type { Cli } from './command.ts';

export function withApp<T>(cli: Cli, options: AppOptions, work: (app: App) => Promise<T>): Promise<T> {
  const { model, allowPrivateNetwork } = options;
  return usingApp(cli.workspace, { model, allowPrivateNetwork, autoInstall: cli.autoInstall }, work);
}
