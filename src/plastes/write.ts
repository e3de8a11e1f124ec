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
import { addTools, removeTool } from '../tools/library/edit.ts';
import { createToolIndex } from '../tools/library/tool-index.ts';
import { toolUsage } from '../tools/review/flagged.ts';

/** Another process that makes the same agent holds its lock until it has tried it, perhaps on a slow model. */
const TRIAL_SECONDS = 1800;

/** Texts by absolute path. */
export type Files = Record<string, string>;

export interface Delivery {
  folder: string;
  files: Files;
  entries: Record<string, ToolDefinition>;
  /** Replaces an agent that is in the folder. */
  force: boolean;
  signal: AbortSignal;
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

export async function addEntries(workspace: Workspace, entries: Delivery['entries']): Promise<string[]> {
  return Object.keys(entries).length > 0 ? (await addTools(libraryOf(workspace), entries)).added : [];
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

/** Takes out the entries that no agent has come to use meanwhile. */
async function withdraw(workspace: Workspace, names: string[], hadLibrary: boolean): Promise<void> {
  if (names.length === 0) return;
  const library = libraryOf(workspace);
  const usages = (await toolUsage(workspace, createToolIndex(workspace))).filter(
    ({ tool }) => tool.library.file === library,
  );
  const unused = usages.filter(({ tool, usedBy }) => names.includes(tool.name) && usedBy.length === 0);
  if (!hadLibrary && unused.length === usages.length) return rm(library, { force: true });
  for (const { tool } of unused) await removeTool(library, tool.name);
}

async function swapIn<T>(
  workspace: Workspace,
  delivery: Delivery,
  stem: string,
  afterwards: () => Promise<T>,
): Promise<T> {
  const { folder, force, signal } = delivery;
  const [staged, old] = [`${stem}.new`, `${stem}.old`];
  // A process that was killed between the two renames below left the old folder here.
  if (statIfPresent(old) && !statIfPresent(folder)) await rename(old, folder);
  await Promise.all([remove(staged), remove(old)]);
  await assertFree(workspace, folder, force);

  const hadLibrary = statIfPresent(libraryOf(workspace)) !== undefined;
  let landed = false;
  let added: string[] | undefined;
  try {
    await stage(delivery, staged);
    if (statIfPresent(folder)) await rename(folder, old);
    await rename(staged, folder);
    landed = true;
    added = await addEntries(workspace, delivery.entries);
    const result = await afterwards();
    signal.throwIfAborted();
    return result;
  } catch (error) {
    // An agent that could not be tried is still the user's. One whose making was stopped is not.
    if (added && !signal.aborted) throw error;
    await remove(landed ? folder : staged);
    if (statIfPresent(old)) await rename(old, folder);
    await withdraw(workspace, added ?? [], hadLibrary);
    throw error;
  } finally {
    if (statIfPresent(folder)) await remove(old);
  }
}

/** All the files and library entries land, or none does. They go again if the work is stopped during `afterwards`. */
export async function deliver<T>(
  workspace: Workspace,
  delivery: Delivery,
  afterwards: () => Promise<T>,
): Promise<T> {
  const agents = dirname(delivery.folder);
  const isFirst = !statIfPresent(agents);
  const stem = join(agents, `.${basename(delivery.folder)}`);
  try {
    return await withLock(stem, () => swapIn(workspace, delivery, stem, afterwards), TRIAL_SECONDS);
  } catch (error) {
    // An empty agents/ would mark this folder as a project. If another process has used it since, it stays.
    if (isFirst) await rmdir(agents).catch(() => {});
    throw error;
  }
}
