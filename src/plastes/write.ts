import { cp, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { parseAgentFile } from '../config/agent-file.ts';
import { invalidFile } from '../config/invalid-file.ts';
import { TOOL_LIBRARY_NAME } from '../config/tool-library.ts';
import { MusterError } from '../core/errors.ts';
import type { ToolDefinition } from '../core/tool.ts';
import type { Workspace } from '../core/workspace.ts';
import { displayPath, makeFolder, statIfPresent } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { addTools } from '../tools/library/edit.ts';

/** Texts by absolute path. */
export type Files = Record<string, string>;

export interface Delivery {
  folder: string;
  files: Files;
  entries: Record<string, ToolDefinition>;
}

export function folderOf({ project }: Workspace, name: string): string {
  return join(project, 'agents', name);
}

function libraryOf({ project }: Workspace): string {
  return join(project, TOOL_LIBRARY_NAME);
}

/** Reads each text as any agent file is read, and throws on the first that is not valid. */
export async function assertValid(files: Files): Promise<void> {
  for (const [file, text] of Object.entries(files)) {
    const { config, diagnostics } = await parseAgentFile(text, file);
    if (!config) throw invalidFile(file, diagnostics);
  }
}

export async function addEntries(workspace: Workspace, entries: Delivery['entries']): Promise<void> {
  if (Object.keys(entries).length > 0) await addTools(libraryOf(workspace), entries);
}

export async function assertFree({ cwd }: Workspace, folder: string, force: boolean): Promise<void> {
  const refuse = (path: string, hint: string): MusterError =>
    new MusterError('already_exists', `${displayPath(cwd, path)} already exists, and was left as it is.`, {
      hint,
    });
  const stats = statIfPresent(folder);
  const asFile = ['.yaml', '.yml', '.json', '.md'].map((ending) => folder + ending).find(statIfPresent);
  const inTheWay = stats && !stats.isDirectory() ? folder : asFile;
  if (inTheWay)
    throw refuse(inTheWay, 'Give the new agent another name with --name, or move that file away.');
  if (stats && !force && (await readdir(folder)).length > 0) {
    const edit = `\`muster edit ${basename(folder)} "<change>"\``;
    throw refuse(folder, `Add --force to replace it, give --name for a second agent, or change it: ${edit}`);
  }
}

/** The folder as it is to be. Files that the user keeps in the old one come along. */
async function stage({ folder, files }: Delivery, staged: string): Promise<void> {
  if (statIfPresent(folder)) await cp(join(folder, '/'), staged, { recursive: true, verbatimSymlinks: true });
  makeFolder(staged);
  // It would be taken for the main file.
  await rm(join(staged, 'agent.yml'), { force: true });
  for (const [file, text] of Object.entries(files)) {
    const target = join(staged, basename(file));
    // Removed first, so that nothing is written through a link.
    await rm(target, { force: true });
    await writeFile(target, text, { flush: true });
  }
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}

async function swapIn(workspace: Workspace, delivery: Delivery, force: boolean, stem: string): Promise<void> {
  const { folder } = delivery;
  const [staged, old] = [`${stem}.new`, `${stem}.old`];
  // A process that was killed between the two renames below left the old folder here.
  if (statIfPresent(old) && !statIfPresent(folder)) await rename(old, folder);
  await Promise.all([remove(staged), remove(old)]);
  await assertFree(workspace, folder, force);

  let landed = false;
  try {
    await stage(delivery, staged);
    if (statIfPresent(folder)) await rename(folder, old);
    await rename(staged, folder);
    landed = true;
    // Last, because other processes share the library, so an entry cannot be taken back.
    await addEntries(workspace, delivery.entries);
  } catch (error) {
    await remove(landed ? folder : staged);
    if (statIfPresent(old)) await rename(old, folder);
    throw error;
  }
  await remove(old);
}

/** All the files and library entries land, or none does. */
export async function deliver(workspace: Workspace, delivery: Delivery, force: boolean): Promise<void> {
  const agents = dirname(delivery.folder);
  const isFirst = !statIfPresent(agents);
  const stem = join(agents, `.${basename(delivery.folder)}`);
  try {
    await withLock(stem, () => swapIn(workspace, delivery, force, stem));
  } catch (error) {
    // An empty agents/ would mark this folder as a project. If another process has used it since, it stays.
    if (isFirst) await rmdir(agents).catch(() => {});
    throw error;
  }
}
