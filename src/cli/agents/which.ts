import { join } from 'node:path';
import { isFile } from '../../resolver/folders.ts';
import { resolveAgent } from '../../resolver/names/resolve.ts';
import type { Cli, Outcome } from '../command.ts';

/** Reading settings takes the schema, so it is done only when they can matter. */
async function usersDefault(home: string): Promise<string | undefined> {
  if (!isFile(join(home, 'settings.yaml'))) return undefined;
  return (await import('../../config/settings.ts')).readSettings(home).agent;
}

export async function which(cli: Cli, reference: string | undefined): Promise<Outcome> {
  const { workspace, autoInstall, signal } = cli;
  const defaultAgent = reference === undefined ? await usersDefault(workspace.home) : undefined;
  const agent = await resolveAgent(workspace, reference, { autoInstall, defaultAgent, signal });
  const { name, version, source, registry, shadows } = agent;
  if (!cli.json) {
    const origin = `(${source}${registry ? `, from '${registry}'` : ''})`;
    workspace.reporter.note([name, version, origin].filter(Boolean).join(' '));
    if (shadows)
      workspace.reporter.warn(
        `The name is reserved, so it shadows ${shadows}. Run that by its path, or rename it.`,
      );
  }
  return { json: agent, text: agent.path };
}
