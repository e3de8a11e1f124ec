// Every change to an installed agent is built in `staging/`, under one lock, and lands by rename.
// A folder cannot replace another in one step, so the old one first moves to `staging/old/`. Whoever finds it
// there with nothing in its place moves it back. A change to the lockfile is noted before the rename, and made by
// whoever finds that the rename happened. So the agent and its pin are old or new together, wherever a process dies.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { MusterError, messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { Workspace } from '../../core/workspace.ts';
import { makeFolder, writeFileAtomic } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { isFile, isFolder, namesIn, readJsonIfSound } from '../folders.ts';
import { formatLockfile, LOCKFILE, lockfileOf, type Pins } from './lockfile.ts';
import { refuseNewerFormat, storedJson } from '../stored-format.ts';
import { stagingFolder } from './installed.ts';

const LOCKFILE_NOTE = 'lockfile.json';
const LOCKFILE_DRAFT = /^muster\.lock\.[\d.]+\.tmp$/;

export interface Staging {
  /** What the lockfile is to hold if the change succeeds. Call it before `replace`. */
  setPins(pins: Pins): void;
  /** Has `fill` build a folder at a path that does not yet exist, and puts it in the place of `folder`. */
  replace(folder: string, fill: (draft: string) => Promise<void>): Promise<void>;
  remove(folder: string): void;
}

export function move(from: string, to: string): void {
  makeFolder(dirname(to));
  renameSync(from, to);
}

function textOf(file: string): string {
  return isFile(file) ? readFileSync(file, 'utf8') : '';
}

async function finishLockfile(staging: string, note: unknown): Promise<void> {
  if (!isObject(note) || typeof note.file !== 'string' || typeof note.after !== 'string') return;
  const project = dirname(note.file);
  for (const name of namesIn(project)) {
    if (LOCKFILE_DRAFT.test(name)) rmSync(join(project, name), { force: true });
  }
  const hasLanded = namesIn(join(staging, 'new')).length === 0;
  // Since a kill, the user may have changed the file or removed the project.
  if (hasLanded && isFolder(project) && textOf(note.file) === note.before)
    await writeFileAtomic(note.file, note.after);
}

/** Ends a change, whether it ran to its end, failed, or was killed. */
async function finish(workspace: Workspace): Promise<void> {
  const staging = stagingFolder(workspace);
  if (!existsSync(staging)) return;
  const note = readJsonIfSound(join(staging, LOCKFILE_NOTE));
  if (isObject(note)) refuseNewerFormat(note.format, join(staging, LOCKFILE_NOTE));
  for (const key of namesIn(join(staging, 'old'))) {
    const place = join(workspace.home, ...key.split('+'));
    if (!existsSync(place)) move(join(staging, 'old', key), place);
  }
  try {
    await finishLockfile(staging, note);
  } finally {
    // The note goes first: once the draft is gone, it would pass for that of a change that landed.
    rmSync(join(staging, LOCKFILE_NOTE), { force: true });
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function stage<T>(workspace: Workspace, work: (staging: Staging) => Promise<T>): Promise<T> {
  const staging = stagingFolder(workspace);
  const slot = (kind: 'new' | 'old' | 'removed', folder: string): string =>
    join(staging, kind, relative(workspace.home, folder).replaceAll(sep, '+'));
  let pending: Pins | undefined;
  const notePins = (): void => {
    if (!pending) return;
    const file = lockfileOf(workspace);
    const note = { file, before: textOf(file), after: formatLockfile(pending) };
    pending = undefined;
    if (note.before === note.after) return;
    makeFolder(staging);
    writeFileSync(join(staging, LOCKFILE_NOTE), storedJson(note));
  };

  const result = await work({
    setPins(pins) {
      pending = pins;
    },
    async replace(folder, fill) {
      const [draft, old] = [slot('new', folder), slot('old', folder)];
      makeFolder(dirname(draft));
      await fill(draft);
      notePins();
      if (existsSync(folder)) move(folder, old);
      move(draft, folder);
      // Half deleted, it must never be taken for one to move back.
      if (existsSync(old)) move(old, slot('removed', folder));
    },
    remove(folder) {
      if (existsSync(folder)) move(folder, slot('removed', folder));
    },
  });
  notePins();
  return result;
}

/** Nothing slow, such as a download, belongs in `work`. `task` completes "Could not …" in an error. */
export async function withStaging<T>(
  workspace: Workspace,
  task: string,
  work: (staging: Staging) => Promise<T>,
): Promise<T> {
  try {
    return await withLock(stagingFolder(workspace), async () => {
      await finish(workspace);
      try {
        return await stage(workspace, work);
      } finally {
        await finish(workspace);
      }
    });
  } catch (error) {
    if (error instanceof MusterError) throw error;
    throw new MusterError('install_failed', `Could not ${task}: ${messageOf(error)}`, {
      hint: `Check the free space and the permissions for ${workspace.home} and ${LOCKFILE}, and try again.`,
      cause: error,
    });
  }
}
