import { renameAgent } from '../../plastes/edit/rename-agent.ts';
import { listRemoved, removeAgent, restoreAgent } from '../../resolver/removed.ts';
import { usersOf } from '../../resolver/names/users.ts';
import { displayPath } from '../../system/files.ts';
import { table } from '../columns.ts';
import type { Cli, Outcome } from '../command.ts';
import { formatTime } from '../runs/figures.ts';
import { asInvoked } from '../terminal.ts';

export async function rename(
  { workspace }: Cli,
  name: string,
  to: string,
  options: { replace?: boolean },
): Promise<Outcome> {
  const renamed = await renameAgent(workspace, name, to, options);
  const lines = [
    `Renamed ${name} to ${to}.`,
    ...renamed.files.map((file) => `  Changed ${displayPath(workspace.cwd, file)}`),
    ...(renamed.replaced ? [`The earlier ${to} was removed, and is kept as ${renamed.replaced}.`] : []),
  ];
  return { json: renamed, text: lines.join('\n') };
}

export async function remove({ workspace }: Cli, name: string): Promise<Outcome> {
  const users = new Set((await usersOf(workspace, name)).map(({ agent }) => agent));
  const removed = await removeAgent(workspace, name);
  for (const user of users) workspace.reporter.warn(`${user} uses ${name}, and cannot run without it.`);
  return {
    json: removed,
    text: asInvoked(`Removed ${name}. \`muster agents restore ${name}\` brings it back.`),
  };
}

export async function restore(
  { workspace }: Cli,
  given: string | undefined,
  options: { replace?: boolean },
): Promise<Outcome> {
  if (given !== undefined) {
    const restored = await restoreAgent(workspace, given, options);
    return { json: restored, text: `Restored ${restored.name}.` };
  }
  const removed = listRemoved(workspace);
  const rows = removed.map(({ name, removed_at, id }) => [name, formatTime(removed_at), id]);
  return { json: removed, text: table(rows) || 'No agent has been removed.' };
}
