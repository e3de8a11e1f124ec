import { once } from 'node:events';
import { usingServices } from '../../server/backend/backend.ts';
import { plural } from '../../core/text.ts';
import { listen } from '../../server/listen.ts';
import type { ServerSettings } from '../../server/settings.ts';
import { allowSlowStop, type Cli, type Outcome } from '../command.ts';
import { log, print } from '../terminal.ts';
import { withApp } from '../with-app.ts';
import { servingOptions, type ServingFlags } from './options.ts';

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

export async function serve(cli: Cli, agents: string[], flags: ServeFlags): Promise<Outcome> {
  const { reporter } = cli.workspace;
  const settings = settingsOf(cli, flags);
  const options = { ...servingOptions(cli, agents, flags), secrets: settings.token ? [settings.token] : [] };
  await withApp(cli, flags, (app) =>
    usingServices(app, options, async (services) => {
      const names = (await services.agents()).map(({ name }) => name);
      const server = await listen(services, settings);
      const { url, port } = server;
      allowSlowStop(flags.grace + TIDYING_SECONDS);
      print(cli.json ? JSON.stringify({ url, port, agents: names }) : `Listening on ${url}`);
      log(`Serving ${plural(names.length, 'agent')}. The API is described at ${url}/openapi.json`);
      if (flags.yes) reporter.warn('With --yes, any caller can make these agents write and execute.');

      if (!cli.signal.aborted) await once(cli.signal, 'abort');
      reporter.note(`Stopping. Runs have ${flags.grace} s to finish.`);
      for (const id of await server.stop(flags.grace)) {
        reporter.warn(
          `The run ${id} was cut off.${app.history.isOn ? ` \`muster runs resume ${id}\` goes on with it.` : ''}`,
        );
      }
    }),
  );
  return { printed: true };
}
