import { installAgents, type InstallOptions, type InstallResult } from '../../resolver/installs/install.ts';
import { formatConflicts } from '../../resolver/installs/merge-files.ts';
import { uninstallAgent, type UninstallResult } from '../../resolver/installs/uninstall.ts';
import { MusterError } from '../../core/errors.ts';
import type { Cli, Outcome } from '../command.ts';
import { asInvoked } from '../terminal.ts';

type Options = Omit<InstallOptions, 'signal'> & { frozen?: boolean; repair?: boolean };

function checkOptions(requests: string[], { frozen, repair, registry, onConflict }: Options): void {
  const misuse = (message: string): MusterError =>
    new MusterError('usage', message, { hint: 'See `muster install --help`.' });
  if (requests.length > 0 && (frozen || repair))
    throw misuse('--frozen and --repair work on muster.lock, and take no names.');
  if (requests.length === 0 && (registry || onConflict))
    throw misuse('--registry and --on-conflict need the name of an agent.');
  if (frozen && repair) throw misuse('--repair changes muster.lock, and --frozen forbids that.');
}

function describe({ name, version, registry, status, conflicts }: InstallResult): string {
  if (status === 'unchanged') return `${name} ${version} is already installed.`;
  if (status === 'replaced')
    return asInvoked(
      `Installed ${name} ${version} afresh. \`muster rollback ${name}\` brings back what was there.`,
    );
  const line = `Installed ${name} ${version}${registry ? ` from '${registry}'` : ''}.`;
  return conflicts.length > 0 ? `${line} Conflicts that were settled:\n${formatConflicts(conflicts)}` : line;
}

export async function install(
  { workspace, signal, interactive }: Cli,
  requests: string[],
  options: Options,
): Promise<Outcome> {
  checkOptions(requests, options);
  const mayReplace = async (question: string): Promise<boolean> => {
    if (interactive && !options.force) return (await import('../ask.ts')).askYesNo(question, signal);
    workspace.reporter.warn(`${question} Yes, since it was asked for by name.`);
    return true;
  };
  const agents =
    requests.length > 0
      ? await installAgents(workspace, requests, { ...options, mayReplace, signal })
      : await (
          await import('../../resolver/installs/restore.ts')
        ).restoreProject(workspace, { ...options, signal });
  const nothing = "Nothing to install: muster.lock pins no agent, and the project's agents name none.";
  return { json: { agents }, text: agents.map(describe).join('\n') || nothing };
}

export async function uninstall({ workspace }: Cli, names: string[]): Promise<Outcome> {
  const agents: UninstallResult[] = [];
  for (const name of new Set(names)) agents.push(await uninstallAgent(workspace, name));
  const lines = agents.flatMap(({ name, kept }) => [
    `Uninstalled ${name}.`,
    ...kept.map((folder) => `  Your edited copy is kept in ${folder}.`),
  ]);
  return { json: { agents }, text: lines.join('\n') };
}
