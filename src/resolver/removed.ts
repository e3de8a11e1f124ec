// Agents that were removed, each in `MUSTER_HOME/removed/<id>/` with a note of where it came from.
import { cp, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { MusterError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import { compareText } from '../core/text.ts';
import type { Workspace } from '../core/workspace.ts';
import { isInside, makeFolder, statIfPresent, writeFileAtomic } from '../system/files.ts';
import { namesIn, readJsonIfSound } from './folders.ts';
import { agentsFolder, findInstall, findPinned, readRecord } from './installs/installed.ts';
import { readPin } from './installs/lockfile.ts';
import { stagePin } from './installs/pins.ts';
import { withStaging } from './installs/staging.ts';
import { uninstallAgent } from './installs/uninstall.ts';
import { isReservedName } from './names/bundled.ts';
import { findProjectAgent, placeOf } from './names/project-agents.ts';
import { refuseNewerFormat, storedJson } from './stored-format.ts';

const NOTE = 'removed.json';
const CONTENT = 'agent';
const AS_IT_IS = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };

export interface Removed {
  id: string;
  name: string;
  /** ISO 8601. */
  removed_at: string;
  project: string;
  /** From the project. Absent for one that was installed. */
  path?: string;
}

const shelfOf = ({ home }: Workspace, id = ''): string => join(home, 'removed', id);
/** A listing of agents passes over it, and a rename within one folder is all or nothing. */
const hiddenBeside = (path: string): string =>
  join(dirname(path), `.${basename(path)}.${process.pid}.moving`);

/** It is copied whole before anything is taken away. */
export async function removeAgent(workspace: Workspace, name: string): Promise<Removed> {
  const { project } = workspace;
  const own = findProjectAgent(workspace, name);
  if (!own && isReservedName(name))
    throw new MusterError('usage', `${name} comes with Muster, and cannot be removed.`);
  const place = own
    ? placeOf(workspace, own)
    : findPinned(workspace, name, readPin(workspace, name)?.hash)?.folder;
  if (!place) {
    throw new MusterError('agent_not_found', `No agent '${name}' is in this project, or installed.`, {
      hint: 'See `muster list`.',
    });
  }
  const removed_at = new Date().toISOString();
  const note = { name, removed_at, project, path: own && relative(project, place).replaceAll('\\', '/') };
  const id = `${name.replace(/[^\w-]/g, '_')}-${removed_at.replace(/\W/g, '')}`;
  makeFolder(shelfOf(workspace, id), 0o700);
  await cp(place, join(shelfOf(workspace, id), CONTENT), AS_IT_IS);
  await writeFileAtomic(join(shelfOf(workspace, id), NOTE), storedJson(note));
  if (own) {
    await rename(place, hiddenBeside(place));
    await rm(hiddenBeside(place), { recursive: true, force: true });
  } else {
    await uninstallAgent(workspace, name, place);
  }
  return { id, ...note };
}

/** This project's, and those that were installed. Newest first. */
export function listRemoved(workspace: Workspace): Removed[] {
  const found = namesIn(shelfOf(workspace)).flatMap((id): Removed[] => {
    const file = join(shelfOf(workspace, id), NOTE);
    const note = readJsonIfSound(file);
    if (!isObject(note) || typeof note.name !== 'string' || typeof note.removed_at !== 'string') return [];
    refuseNewerFormat(note.format, file);
    const { name, removed_at, project, path } = note as unknown as Removed;
    return path === undefined || project === workspace.project
      ? [{ id, name, removed_at, project, path }]
      : [];
  });
  return found.sort((a, b) => compareText(b.removed_at, a.removed_at));
}

function nameIsTaken(name: string): MusterError {
  return new MusterError('already_exists', `Another agent is now called ${name}.`, {
    hint: 'To remove that one, which can be restored in turn, add --replace.',
  });
}

async function putBack(workspace: Workspace, { name, path }: Removed, content: string): Promise<void> {
  if (path === undefined) {
    return withStaging(workspace, `restore '${name}'`, async (staging) => {
      if (findInstall(workspace, name)) throw nameIsTaken(name);
      const record = readRecord(content);
      if (record) stagePin(workspace, staging, record, record.range ?? '*');
      await staging.replace(agentsFolder(workspace, name), (draft) => cp(content, draft, AS_IT_IS));
    });
  }
  const place = join(workspace.project, path);
  if (!isInside(workspace.project, place) || findProjectAgent(workspace, name) || statIfPresent(place))
    throw nameIsTaken(name);
  makeFolder(dirname(place));
  await cp(content, hiddenBeside(place), AS_IT_IS);
  await rename(hiddenBeside(place), place);
}

/** Takes an id, or a name, which means the last one of that name. With `replace`, one that has the name now is removed. */
export async function restoreAgent(
  workspace: Workspace,
  given: string,
  { replace = false }: { replace?: boolean } = {},
): Promise<Removed> {
  const removed = listRemoved(workspace).find(({ id, name }) => id === given || name === given);
  if (!removed) {
    throw new MusterError('agent_not_found', `No agent '${given}' was removed here.`, {
      hint: '`muster agents restore` lists those that were.',
    });
  }
  const holder = removed.path === undefined ? findInstall : findProjectAgent;
  if (replace && holder(workspace, removed.name)) await removeAgent(workspace, removed.name);
  await putBack(workspace, removed, join(shelfOf(workspace, removed.id), CONTENT));
  await rm(shelfOf(workspace, removed.id), { recursive: true, force: true });
  return removed;
}
