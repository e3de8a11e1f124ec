// Every change to an installed agent is built in `staging/`, under one lock, and lands by rename.
// A folder cannot replace another in one step, so the old one first moves to `staging/old/`. Whoever finds it
// there with nothing in its place moves it back. That makes each agent old or new, wherever a process dies.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { MusterError, messageOf } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { isFile, namesIn } from '../folders.ts';
import { formatLockfile, LOCKFILE, lockfileOf, type Pins } from '../lockfile.ts';
import { stagingFolder } from './installed.ts';

/** Names the project whose lockfile is being written, so that a draft left there can be found. */
const PROJECT_NOTE = 'project';
const LOCKFILE_DRAFT = /^muster\.lock\.[\d.]+\.tmp$/;

export interface Staging {
  /** Has `fill` build a folder at a path that does not yet exist, and puts it in the place of `folder`. */
  replace(folder: string, fill: (draft: string) => Promise<void>): Promise<void>;
  remove(folder: string): void;
  writePins(pins: Pins): Promise<void>;
}

export function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

async function recover(workspace: Workspace): Promise<void> {
  const staging = stagingFolder(workspace);
  if (!existsSync(staging)) return;
  for (const key of namesIn(join(staging, 'old'))) {
    const place = join(workspace.home, ...key.split('+'));
    if (!existsSync(place)) move(join(staging, 'old', key), place);
  }
  const project = isFile(join(staging, PROJECT_NOTE)) && readFileSync(join(staging, PROJECT_NOTE), 'utf8');
  for (const name of project ? namesIn(project) : []) {
    if (project && LOCKFILE_DRAFT.test(name)) rmSync(join(project, name), { force: true });
  }
  await rm(staging, { recursive: true, force: true, maxRetries: 3 });
}

function createStaging(workspace: Workspace): Staging {
  const staging = stagingFolder(workspace);
  const slot = (kind: 'new' | 'old' | 'removed', folder: string): string =>
    join(staging, kind, relative(workspace.home, folder).replaceAll(sep, '+'));
  return {
    async replace(folder, fill) {
      const [draft, old] = [slot('new', folder), slot('old', folder)];
      mkdirSync(dirname(draft), { recursive: true });
      await fill(draft);
      if (existsSync(folder)) move(folder, old);
      move(draft, folder);
      // Half deleted, it must never be taken for one to move back.
      if (existsSync(old)) move(old, slot('removed', folder));
    },
    remove(folder) {
      if (existsSync(folder)) move(folder, slot('removed', folder));
    },
    async writePins(pins) {
      const [file, text] = [lockfileOf(workspace), formatLockfile(pins)];
      if (isFile(file) && readFileSync(file, 'utf8') === text) return;
      mkdirSync(staging, { recursive: true });
      writeFileSync(join(staging, PROJECT_NOTE), workspace.project);
      await writeFileAtomic(file, text);
    },
  };
}

/** Nothing slow, such as a download, belongs in `work`. `task` completes "Could not …" in an error. */
export async function withStaging<T>(
  workspace: Workspace,
  task: string,
  work: (staging: Staging) => Promise<T>,
): Promise<T> {
  try {
    return await withLock(stagingFolder(workspace), async () => {
      await recover(workspace);
      try {
        return await work(createStaging(workspace));
      } finally {
        await recover(workspace);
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
