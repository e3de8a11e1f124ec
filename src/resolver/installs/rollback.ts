import { join } from 'node:path';
import { satisfies } from 'semver';
import { MusterError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import type { Workspace } from '../../core/workspace.ts';
import { statIfPresent } from '../../system/files.ts';
import { writeArchive } from '../packages/archive.ts';
import { readPins } from './lockfile.ts';
import { notAmongInstalled } from '../names/not-found.ts';
import { refuseNewerFormat, storedJson } from '../stored-format.ts';
import {
  agentsFolder,
  asRecord,
  findPinned,
  installedNames,
  PREVIOUS,
  PRISTINE,
  RECORD,
} from './installed.ts';
import { stagePin } from './pins.ts';
import { withStaging } from './staging.ts';
import { readPrevious, readPristine, rewrite, snapshot, tryReadArchive } from './working-copy.ts';

export interface RollbackResult {
  name: string;
  from?: string;
  to?: string;
}

function lastChanged(workspace: Workspace): string {
  const changedAt = (name: string): number =>
    statIfPresent(join(agentsFolder(workspace, name), PREVIOUS))?.mtimeMs ?? 0;
  const [latest] = installedNames(workspace)
    .map((name) => ({ name, at: changedAt(name) }))
    .sort((a, b) => b.at - a.at);
  if (latest?.at) return latest.name;
  throw new MusterError('install_failed', 'No agent has been updated, so there is nothing to roll back.', {
    hint: '`muster install <name>@<version>` installs any version.',
  });
}

/**
 * Puts an agent back as it was before its last change, edits included. What is there now is kept in turn,
 * so a second rollback undoes the first. With no name, it takes the agent that changed last.
 */
export async function rollbackAgent(workspace: Workspace, given?: string): Promise<RollbackResult> {
  return withStaging(workspace, 'roll back', async (staging) => {
    const name = given ?? lastChanged(workspace);
    const pins = readPins(workspace);
    const pin = pins.get(name);
    const install = findPinned(workspace, name, pin?.hash);
    if (!install && !pin) throw notAmongInstalled(name, installedNames(workspace));
    const former = install && readPrevious(install);
    if (!install || !former) {
      throw new MusterError('install_failed', `No earlier state of '${name}' is kept to roll back to.`, {
        hint: `\`muster install ${name}@<version>\` installs any version.`,
      });
    }

    const stored = tryParseJson(former.get(RECORD)?.bytes.toString() ?? '');
    if (isObject(stored)) refuseNewerFormat(stored.format, `The earlier state of '${name}'`);
    const record = asRecord(stored);
    const published = [readPristine(install), tryReadArchive(former.get(PRISTINE)?.bytes), former];
    const present = snapshot(
      install.folder,
      published.flatMap((files) => [...(files?.keys() ?? [])]),
    );
    if (record)
      former.set(RECORD, { bytes: Buffer.from(storedJson({ ...record, rejected: install.record?.hash })) });
    former.set(PREVIOUS, { bytes: writeArchive(present) });
    if (pin && record) {
      const range = satisfies(record.version, pin.range) ? pin.range : (record.range ?? '*');
      stagePin(workspace, staging, record, range);
    } else if (!former.has(PRISTINE) && pins.delete(name)) {
      // The folder is the user's own again, and a pin would hide it.
      staging.setPins(pins);
    }
    await rewrite(staging, install.folder, present.keys(), former);
    return { name, from: install.record?.version, to: record?.version };
  });
}
