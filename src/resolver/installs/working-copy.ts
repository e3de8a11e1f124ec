// An installed folder is the user's to edit. Only paths that a package holds are ever read or rewritten;
// whatever else they keep there, such as `node_modules`, is carried along as it is.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { isInside, makeFolder } from '../../system/files.ts';
import { readArchive } from '../packages/archive.ts';
import { isFile, isFolder, namesIn } from '../folders.ts';
import { hashPackage, readPackageFile, type Files } from '../packages/package.ts';
import { PREVIOUS, PRISTINE, RECORD, STATE_FOLDER, type Install } from './installed.ts';
import { isSameFile } from './merge-files.ts';
import type { Staging } from './staging.ts';

/** Those of the paths that are files in the folder. */
export function readPaths(folder: string, paths: Iterable<string>): Files {
  const present = [...new Set(paths)].filter((path) => isFile(join(folder, path)));
  return new Map(present.map((path) => [path, readPackageFile(join(folder, path))]));
}

/** `undefined` when it is absent or damaged, which callers treat alike. */
export function tryReadArchive(archive: Buffer | undefined): Files | undefined {
  try {
    return archive && readArchive(archive, 'The archive');
  } catch {
    return undefined;
  }
}

function readStored(folder: string, path: string): Files | undefined {
  return isFile(join(folder, path)) ? tryReadArchive(readFileSync(join(folder, path))) : undefined;
}

/** The files as they were published, if they are still sound. */
export function readPristine({ folder, record }: Install): Files | undefined {
  const files = readStored(folder, PRISTINE);
  return record && files && hashPackage(record, files) === record.hash ? files : undefined;
}

export function readPrevious({ folder }: Install): Files | undefined {
  return readStored(folder, PREVIOUS);
}

/** The agent's files at these paths, with its record and its pristine copy. */
export function snapshot(folder: string, paths: Iterable<string>): Files {
  return readPaths(folder, [...paths, RECORD, PRISTINE]);
}

/** Whether the folder holds anything that a fresh install would not bring back. */
export function isEdited(install: Install): boolean {
  const pristine = readPristine(install);
  if (!pristine) return true;
  const paths = readdirSync(install.folder, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => !path.startsWith(`${STATE_FOLDER}/`) && isFile(join(install.folder, path)));
  if (paths.some((path) => !pristine.has(path))) return true;
  return [...readPaths(install.folder, paths)].some(([path, file]) => !isSameFile(file, pristine.get(path)));
}

/** The user may have put a link in the folder, and a package must not write through it. */
function placeInside(draft: string, path: string): string {
  let existing = dirname(join(draft, path));
  while (!existsSync(existing)) existing = dirname(existing);
  if (isInside(realpathSync(draft), realpathSync(existing))) return join(draft, path);
  throw new MusterError('install_failed', `${path} lies behind a link that leaves the agent's folder.`, {
    hint: 'Replace the link with a folder, and try again.',
  });
}

function removeFile(draft: string, path: string): void {
  const file = placeInside(draft, path);
  if (!isFile(file)) return;
  rmSync(file);
  for (
    let folder = dirname(file);
    folder !== draft && namesIn(folder).length === 0;
    folder = dirname(folder)
  ) {
    rmdirSync(folder);
  }
}

/** Replaces the folder with a copy in which the `outgoing` paths are gone and `incoming` is written. */
export async function rewrite(
  staging: Staging,
  folder: string,
  outgoing: Iterable<string>,
  incoming: Files,
): Promise<void> {
  await staging.replace(folder, async (draft) => {
    if (isFolder(folder)) await cp(realpathSync(folder), draft, { recursive: true, verbatimSymlinks: true });
    else mkdirSync(draft);
    for (const path of [...outgoing, ...incoming.keys()]) removeFile(draft, path);
    for (const [path, { bytes, executable }] of incoming) {
      const file = placeInside(draft, path);
      makeFolder(dirname(file));
      writeFileSync(file, bytes, { mode: executable ? 0o755 : 0o644, flag: 'wx', flush: true });
    }
  });
}
