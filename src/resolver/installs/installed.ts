// Reads what is installed. This is on the path of every `which` and `run`, so it imports nothing heavy.
import { realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { isObject } from '../../core/json.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside, statIfPresent } from '../../system/files.ts';
import { isFolder, namesIn, readJsonIfSound } from '../folders.ts';
import { isHash, isManifest, type Manifest, type Origin } from '../packages/manifest.ts';
import { isAgentName } from '../names/reference.ts';
import { refuseNewerFormat } from '../stored-format.ts';

/** Muster's own files lie inside the agent's folder, so that one rename changes them and the agent together. */
export const STATE_FOLDER = '.muster';
export const RECORD = '.muster/install.json';
/** The files as they were published: the base of a three-way merge. */
export const PRISTINE = '.muster/pristine.tgz';
/** The agent as it was before the last update, edits included. */
export const PREVIOUS = '.muster/previous.tgz';

export interface InstallRecord extends Manifest {
  name: string;
  version: string;
  hash: string;
  /** Absent for a bundled agent. */
  origin?: Origin;
  range?: string;
  /** The hash that a rollback left. A bundled agent does not follow the package back to it. */
  rejected?: string;
}

export interface Install {
  name: string;
  folder: string;
  /** Absent when the user put the folder there, or when the record is damaged. */
  record?: InstallRecord;
}

export function agentsFolder({ home }: Workspace, name = ''): string {
  return join(home, 'agents', name);
}

/** Holds `<name>/<hash>/` for each version that a project pins and `agents/<name>/` does not hold. */
export function pinnedFolder({ home }: Workspace, name = '', hash = ''): string {
  return join(home, 'pinned', name, hash.replace('sha256-', '').slice(0, 16));
}

export function stagingFolder({ home }: Workspace): string {
  return join(home, 'staging');
}

export function consentFile({ home }: Workspace, name: string): string {
  return join(home, 'consents', `${name}.json`);
}

export function asRecord(value: unknown): InstallRecord | undefined {
  if (!isObject(value)) return undefined;
  const isSound = isManifest(value) && isHash(value.hash) && typeof value.version === 'string';
  return isSound && typeof value.name === 'string' ? (value as unknown as InstallRecord) : undefined;
}

export function readRecord(folder: string): InstallRecord | undefined {
  const value = readJsonIfSound(join(folder, RECORD));
  if (isObject(value)) refuseNewerFormat(value.format, join(folder, RECORD));
  return asRecord(value);
}

export function installAt(name: string, folder: string): Install | undefined {
  return isFolder(folder) ? { name, folder, record: readRecord(folder) } : undefined;
}

export function installedNames(workspace: Workspace): string[] {
  return namesIn(agentsFolder(workspace)).filter(
    (name) => isAgentName(name) && isFolder(agentsFolder(workspace, name)),
  );
}

/** The copy in `agents/<name>/`. */
export function findInstall(workspace: Workspace, name: string): Install | undefined {
  const install = isAgentName(name) ? installAt(name, agentsFolder(workspace, name)) : undefined;
  // A disk that ignores case finds the folder under any spelling, so the name is checked.
  const isExact =
    install && (install.record?.name === name || namesIn(agentsFolder(workspace)).includes(name));
  return isExact ? install : undefined;
}

/** The copy with the pinned content; with no pin, the one in `agents/<name>/`. */
export function findPinned(
  workspace: Workspace,
  name: string,
  hash: string | undefined,
): Install | undefined {
  const shared = findInstall(workspace, name);
  if (!hash || shared?.record?.hash === hash) return shared;
  const apart = installAt(name, pinnedFolder(workspace, name, hash));
  if (apart && (!apart.record || apart.record.hash === hash)) return apart;
  return shared && hasDamagedRecord(shared) ? shared : undefined;
}

export function hasDamagedRecord({ folder, record }: Install): boolean {
  return !record && [RECORD, PRISTINE].some((path) => statIfPresent(join(folder, path)));
}

/** The install that holds a path, by whatever links the path was reached. */
export function installAround(workspace: Workspace, path: string): Install | undefined {
  if (!statIfPresent(path)) return undefined;
  for (const [root, depth] of [
    [agentsFolder(workspace), 1],
    [pinnedFolder(workspace), 2],
  ] as const) {
    if (!isFolder(root)) continue;
    const [outer, inner] = isInside(root, path)
      ? [root, path]
      : [realpathSync.native(root), realpathSync.native(path)];
    const parts = relative(outer, inner).split(sep).slice(0, depth);
    if (parts[0] && isInside(outer, inner)) return installAt(parts[0], join(root, ...parts));
  }
  return undefined;
}
