import { MusterError } from '../../core/errors.ts';
import { formatConflicts } from '../../resolver/installs/merge-files.ts';
import { rollbackAgent } from '../../resolver/installs/rollback.ts';
import { updateAgents, type UpdateOptions, type UpdateResult } from '../../resolver/installs/update.ts';
import type { Cli, Outcome } from '../command.ts';
import { formatError } from '../problems.ts';
import { asInvoked, log } from '../terminal.ts';

function headline({ name, status, from, to }: UpdateResult): string {
  const step = from === to ? `${from}, with new content` : `${from} → ${to}`;
  return {
    current: `${name} ${from} is up to date.`,
    available: `${name} can be updated: ${step}`,
    updated: `Updated ${name}: ${step}`,
    conflict: `${name} ${step} conflicts with your edits.`,
    unchecked: `Could not check ${name}.`,
    failed: `Could not update ${name}.`,
  }[status];
}

function describe(result: UpdateResult, dryRun: boolean): string[] {
  const { name, latest, diff, conflicts = [], error } = result;
  return [
    headline(result),
    latest ? asInvoked(`  ${latest} is outside its range. \`muster install ${name}@latest\` takes it.`) : '',
    dryRun && diff ? diff.trimEnd() : '',
    // An error shows the conflicts itself.
    conflicts.length > 0 && !error ? `Conflicts:\n${formatConflicts(conflicts)}` : '',
  ].filter(Boolean);
}

export async function update(cli: Cli, names: string[], options: UpdateOptions): Promise<Outcome> {
  if (options.to !== undefined && names.length !== 1)
    throw new MusterError('usage', '--to is the version of one agent.', { hint: 'Name that agent.' });
  const check: UpdateOptions['check'] = async (file) =>
    (await import('../with-app.ts')).withApp(cli, {}, (app) => app.check(file));
  const agents = await updateAgents(cli.workspace, names, { ...options, check, signal: cli.signal });
  const [error, ...others] = agents.flatMap((agent) => agent.error ?? []);
  for (const other of others) log(formatError(other));
  const lines = agents.flatMap((agent) => describe(agent, options.dryRun ?? false));
  return { json: { agents }, text: lines.join('\n') || 'No agent is installed from a registry.', error };
}

export async function rollback({ workspace }: Cli, name: string | undefined): Promise<Outcome> {
  const result = await rollbackAgent(workspace, name);
  const step = result.to && result.from !== result.to ? ` to ${result.to}` : ' to its earlier files';
  return { json: result, text: `Rolled ${result.name} back${step}. A second rollback undoes this.` };
}
