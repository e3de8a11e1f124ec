import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Workspace } from '../../core/workspace.ts';
import { namesIn } from '../folders.ts';
import { readPins } from './lockfile.ts';
import { notAmongInstalled } from '../names/not-found.ts';
import { consentFile, findInstall, installAt, installedNames, pinnedFolder } from './installed.ts';
import { move, withStaging } from './staging.ts';
import { isEdited } from './working-copy.ts';

export interface UninstallResult {
  name: string;
  /** Where copies that the user had edited were moved to. */
  kept: string[];
}

/**
 * Removes every copy of an agent, its pin and the user's consent to it. Edits are set aside, never deleted,
 * unless they are in the folder that the caller has `saved`.
 */
export async function uninstallAgent(
  workspace: Workspace,
  name: string,
  saved?: string,
): Promise<UninstallResult> {
  return withStaging(workspace, `uninstall '${name}'`, async (staging) => {
    const pins = readPins(workspace);
    const apart = pinnedFolder(workspace, name);
    const hashes = namesIn(pinnedFolder(workspace)).includes(name) ? namesIn(apart) : [];
    const copies = [
      findInstall(workspace, name),
      ...hashes.map((hash) => installAt(name, join(apart, hash))),
    ].filter((copy) => copy !== undefined);
    if (copies.length === 0 && !pins.has(name)) throw notAmongInstalled(name, installedNames(workspace));

    if (pins.delete(name)) staging.setPins(pins);
    rmSync(consentFile(workspace, name), { force: true });
    const moment = new Date().toISOString().replace(/\W/g, '');
    const kept: string[] = [];
    for (const copy of copies) {
      const shelf = join(workspace.home, 'removed', `${basename(copy.folder)}-${moment}`);
      if (copy.folder !== saved && isEdited(copy)) {
        move(copy.folder, shelf);
        kept.push(shelf);
      } else {
        staging.remove(copy.folder);
      }
    }
    staging.remove(apart);
    return { name, kept };
  });
}
