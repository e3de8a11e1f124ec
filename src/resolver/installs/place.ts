import { MusterError } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';
import { plural } from '../../core/text.ts';
import { writeArchive } from '../packages/archive.ts';
import { agentCorrupted } from '../names/not-found.ts';
import { hashPackage, type AgentPackage, type Files } from '../packages/package.ts';
import { storedJson } from '../stored-format.ts';
import {
  asRecord,
  installAt,
  PREVIOUS,
  PRISTINE,
  RECORD,
  type Install,
  type InstallRecord,
} from './installed.ts';
import { formatConflicts, mergeFiles, type Conflict, type FilesMerge } from './merge-files.ts';
import type { Side } from './merge-text.ts';
import type { Staging } from './staging.ts';
import { readPaths, readPrevious, readPristine, rewrite, snapshot, tryReadArchive } from './working-copy.ts';

export interface PlaceOptions {
  range?: string;
  /** Whose lines stay where both changed them. Absent means that a conflict stops the change. */
  onConflict?: Side;
  /** Leaves the user's edits behind, for `rollback` to find. */
  force?: boolean;
}

/** What an install's files become under a package. `before` is what they are now. */
export interface Change extends FilesMerge {
  before: Files;
}

/** Edits follow the main file when the new version gives it another path. */
function withMainMoved(files: Files, main: string, next: AgentPackage): Files {
  if (next.files.has(main) || files.has(next.main)) return files;
  return new Map(Array.from(files, ([path, file]) => [path === main ? next.main : path, file]));
}

export function previewChange(
  current: Install | undefined,
  next: AgentPackage,
  options: PlaceOptions,
): Change {
  if (!current) return { before: new Map(), files: next.files, conflicts: [] };
  const base = readPristine(current);
  const before = readPaths(current.folder, [...(base?.keys() ?? []), ...next.files.keys()]);
  if (options.force) return { before, files: next.files, conflicts: [] };
  if (!base)
    throw agentCorrupted(current.name, `The published files that ${current.folder} came from are unknown.`);
  const main = current.record?.main ?? next.main;
  const versions = {
    base: withMainMoved(base, main, next),
    mine: withMainMoved(before, main, next),
    theirs: next.files,
  };
  return { before, ...mergeFiles(versions, options.onConflict ?? 'mine') };
}

export function mergeConflict({ name, version }: AgentPackage, conflicts: Conflict[]): MusterError {
  const summary = `Your edits to '${name}' conflict with version ${version} in ${plural(conflicts.length, 'place')}.`;
  return new MusterError('merge_conflict', `${summary} Nothing was changed.\n${formatConflicts(conflicts)}`, {
    hint: 'Run the command again with --on-conflict mine or --on-conflict theirs. The rest is merged either way, and `muster rollback` undoes it.',
  });
}

/** Makes a folder hold a package, with the user's edits merged in and the former state kept for `rollback`. */
export async function placePackage(
  staging: Staging,
  folder: string,
  next: AgentPackage,
  options: PlaceOptions,
): Promise<Change> {
  const current = installAt(next.name, folder);
  const change = previewChange(current, next, options);
  if (change.conflicts.length > 0 && !options.onConflict) throw mergeConflict(next, change.conflicts);

  const { files, ...facts } = next;
  const record: InstallRecord = { ...facts, range: options.range };
  const incoming: Files = new Map(change.files)
    .set(RECORD, { bytes: Buffer.from(storedJson(record)) })
    .set(PRISTINE, { bytes: writeArchive(files) });
  if (current) incoming.set(PREVIOUS, { bytes: writeArchive(snapshot(folder, change.before.keys())) });
  await rewrite(staging, folder, change.before.keys(), incoming);
  return change;
}

function recordIn(state: Files): InstallRecord | undefined {
  return asRecord(tryParseJson(state.get(RECORD)?.bytes.toString() ?? ''));
}

/** A package that an install still holds, as its version or the one before. It needs no registry. */
export function packageKeptBy(install: Install | undefined, hash: string): AgentPackage | undefined {
  if (!install) return undefined;
  const state = install.record?.hash === hash ? snapshot(install.folder, []) : readPrevious(install);
  const record = state && recordIn(state);
  const files = tryReadArchive(state?.get(PRISTINE)?.bytes);
  if (!record || !files || hashPackage(record, files) !== hash) return undefined;
  const { name, version, main, packed, origin } = record;
  return { name, version, hash, main, packed, origin, files };
}
