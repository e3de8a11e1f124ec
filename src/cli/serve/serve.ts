import type { TriggerFile } from '../../triggers/trigger.ts';
import { messageOf } from '../../core/errors.ts';
import type { App } from '../../app/app.ts';
import { Runs } from '../../server/runs/runs.ts';
import { once } from 'node:events';
import { usingServices, type ServeOptions } from '../../server/backend/backend.ts';
import { plural } from '../../core/text.ts';
import { listen } from '../../server/listen.ts';
import type { ServerSettings } from '../../server/settings.ts';
import { allowSlowStop, type Cli, type Outcome } from '../command.ts';
import { log, print } from '../terminal.ts';
import { withApp } from '../with-app.ts';
import { servingOptions, warnOfServedRules, type ServingFlags } from './options.ts';

/** After the grace period: for runs to be recorded, and MCP servers to be closed. */
const TIDYING_SECONDS = 5;

interface ServeFlags extends ServingFlags {
  port: number;
  host: string;
  token?: string;
  allowHost?: string[];
  concurrency: number;
  queue: number;
  maxBody: number;
  grace: number;
  triggers?: string;
}

function settingsOf({ workspace: { env } }: Cli, flags: ServeFlags): ServerSettings {
  const { host, port, concurrency, queue } = flags;
  return {
    host: host.replace(/^\[(.*)\]$/, '$1'),
    port,
    token: (flags.token ?? env.MUSTER_TOKEN)?.trim() || undefined,
    webhookSecret: env.MUSTER_WEBHOOK_SECRET,
    allowedHosts: flags.allowHost ?? [],
    limits: { concurrency, queue, bodyBytes: flags.maxBody * 1024 ** 2 },
  };
}

async function serveUntilStopped(
  cli: Cli,
  app: App,
  agents: string[],
  flags: ServeFlags,
  file?: TriggerFile,
): Promise<void> {
  const { reporter } = cli.workspace;
  const settings = settingsOf(cli, flags);
  const options: ServeOptions = {
    ...servingOptions(cli, agents, flags),
    secrets: [...(settings.token ? [settings.token] : []), ...(file?.secrets ?? [])],
    triggerAgents: file?.triggers.map(({ reference }) => reference),
  };
  await usingServices(app, options, async (services) => {
    await warnOfServedRules(
      cli,
      app,
      agents.length > 0 ? [...agents, ...(options.triggerAgents ?? [])] : [],
      flags,
    );
    const names = (await services.agents()).map(({ name }) => name);
    const runs = new Runs(services, settings.limits);
    const triggers =
      file && (await import('../../triggers/triggers.ts')).openTriggers(file, { ...app, runs });
    const server = await listen(services, runs, settings, triggers);
    const { url, port } = server;
    allowSlowStop(flags.grace + TIDYING_SECONDS);
    print(cli.json ? JSON.stringify({ url, port, agents: names }) : `Listening on ${url}`);
    log(`Serving ${plural(names.length, 'agent')}. The API is described at ${url}/openapi.json`);
    for (const line of triggers?.describe(url) ?? []) log(line);
    if (flags.yes) reporter.warn('With --yes, any caller can make these agents write and execute.');

    await runs.takeUpAnswered().catch((error: unknown) => reporter.warn(messageOf(error)));
    triggers?.start(url);
    if (!cli.signal.aborted) await once(cli.signal, 'abort');
    reporter.note(`Stopping. Runs have ${flags.grace} s to finish.`);
    const [cutOff] = await Promise.all([server.stop(flags.grace), triggers?.stop()]);
    for (const id of cutOff) {
      reporter.warn(
        `The run ${id} was cut off.${app.history.isOn ? ` \`muster runs resume ${id}\` goes on with it.` : ''}`,
      );
    }
  });
}

export async function serve(cli: Cli, agents: string[], flags: ServeFlags): Promise<Outcome> {
  await withApp(cli, flags, async (app) => {
    if (flags.triggers === undefined) return serveUntilStopped(cli, app, agents, flags);
    const { usingTriggerFile } = await import('../../triggers/file/open.ts');
    const { agree } = servingOptions(cli, agents, flags).approvals;
    return usingTriggerFile(app, flags.triggers, agree, (file) =>
      serveUntilStopped(cli, app, agents, flags, file),
    );
  });
  return { printed: true };
}
