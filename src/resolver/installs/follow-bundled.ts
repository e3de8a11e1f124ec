import type { Workspace } from '../../core/workspace.ts';
import type { AgentPackage } from '../packages/package.ts';
import { agentsFolder, findInstall, type Install } from './installed.ts';
import { formatConflicts } from './merge-files.ts';
import { placePackage } from './place.ts';
import { withStaging } from './staging.ts';
import { readPristine } from './working-copy.ts';

/** Installs a bundled agent, or brings its copy up to this Muster's. A conflict must not stop it from running. */
export async function followBundled(workspace: Workspace, next: AgentPackage): Promise<Install> {
  const { name, version } = next;
  const folder = agentsFolder(workspace, name);
  const { reporter } = workspace;
  return withStaging(workspace, `install '${name}'`, async (staging) => {
    const current = findInstall(workspace, name);
    if (current?.record?.hash === next.hash) return current;
    // Another agent took the name before Muster reserved it, or nothing is left to merge against.
    const force = current && (current.record?.origin !== undefined || !readPristine(current));
    const { conflicts } = await placePackage(staging, folder, next, { onConflict: 'mine', force });
    if (force) {
      reporter.warn(
        `The bundled ${name} has replaced what was in ${folder}. \`muster rollback ${name}\` brings that back.`,
      );
    } else {
      reporter.note(`${current ? 'Updated' : 'Installed'} the bundled ${name} ${version}.`);
    }
    if (conflicts.length > 0) {
      reporter.warn(
        `Your edits to ${name} were kept where the new version differs.\n${formatConflicts(conflicts)}\n\`muster install ${name} --force\` takes the new version whole.`,
      );
    }
    return { name, folder, record: next };
  });
}
