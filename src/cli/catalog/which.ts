import { resolveAgent } from '../../catalog/resolve.ts';
import type { Cli, Outcome } from '../command.ts';

export async function which(cli: Cli, reference: string | undefined): Promise<Outcome> {
  const { workspace, autoInstall, signal } = cli;
  const agent = await resolveAgent(workspace, reference, { autoInstall, signal });
  const origin = [agent.name, agent.version, `(${agent.source})`].filter(Boolean).join(' ');
  if (!cli.json) workspace.reporter.note(origin);
  return { json: agent, text: agent.path };
}
