import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { MusterError } from '../../../core/errors.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { withLock } from '../../../system/lock.ts';
import { fingerprint } from '../convert/model-folder.ts';
import { diskShortage, partsOf } from '../disk.ts';
import { installRuntime } from '../runtime/install.ts';
import type { HubSource, ModelSource } from '../reference.ts';
import { download } from './download.ts';
import { makeOnce } from './make-once.ts';
import { sourceFolder, survey, type MissingFile, type Survey } from './survey.ts';

/** Part of a converted file's name. Raise it when the conversion changes. */
const CONVERSION = 'v1';

/** `begun` covers a download or a conversion that was stopped, and weights that only need converting. */
export type Presence = 'ready' | 'begun' | 'absent';

export function modelsFolder(workspace: Workspace): string {
  return join(workspace.home, 'models');
}

function fetchedPath(workspace: Workspace, { repo, file }: HubSource): string {
  return join(modelsFolder(workspace), repo, file ?? `${basename(repo)}.${CONVERSION}.gguf`);
}

/** A copy of a repository in `MUSTER_MODELS_FOLDER` stands in for the hub, but nothing is converted twice. */
function preferCopy(workspace: Workspace, source: ModelSource): ModelSource {
  const { env, cwd } = workspace;
  if (source.kind !== 'hub' || !env.MUSTER_MODELS_FOLDER) return source;
  if (!source.file && existsSync(fetchedPath(workspace, source))) return source;
  const path = resolve(cwd, env.MUSTER_MODELS_FOLDER, source.repo, source.file ?? '');
  return existsSync(path) ? { kind: source.file ? 'gguf' : 'safetensors', path } : source;
}

/** Where a model's GGUF file is, or will be once it has been fetched. */
export function modelPath(workspace: Workspace, wanted: ModelSource): string {
  const source = preferCopy(workspace, wanted);
  if (source.kind === 'gguf') return source.path;
  if (source.kind === 'hub') return fetchedPath(workspace, source);
  return join(
    modelsFolder(workspace),
    `${basename(source.path)}.${fingerprint(source.path)}.${CONVERSION}.gguf`,
  );
}

export function presenceOf(workspace: Workspace, wanted: ModelSource): Presence {
  const source = preferCopy(workspace, wanted);
  const target = modelPath(workspace, source);
  if (existsSync(target)) return 'ready';
  const isBegun = source.kind !== 'hub' || existsSync(sourceFolder(target)) || partsOf(target).length > 0;
  return isBegun ? 'begun' : 'absent';
}

/** What it takes to get a model that is not ready. */
export function surveyModel(workspace: Workspace, wanted: ModelSource, signal: AbortSignal): Promise<Survey> {
  const source = preferCopy(workspace, wanted);
  return survey(workspace.env, source, modelPath(workspace, source), signal);
}

async function ensureRoom(workspace: Workspace, name: string, { diskBytes }: Survey): Promise<void> {
  const shortage = await diskShortage(modelsFolder(workspace), diskBytes);
  if (!shortage) return;
  throw new MusterError('file_system', `There is no room for ${name}: ${shortage}.`, {
    hint: 'Free some space, or set MUSTER_HOME to a folder on a larger disk.',
  });
}

async function fetchAndConvert(
  workspace: Workspace,
  { name, folder, target, missing }: { name: string; folder: string; target: string; missing: MissingFile[] },
  signal: AbortSignal,
): Promise<void> {
  const { assertConvertible, convertToGguf } = await import('../convert/convert.ts');
  const firstWeights = missing.find(({ path }) => path.endsWith('.safetensors'));
  for (const file of missing) {
    if (file === firstWeights) assertConvertible(folder, name);
    await download(workspace, file, file.path, `${name}/${basename(file.path)}`, signal);
  }
  await convertToGguf(folder, target, { name, reporter: workspace.reporter, signal });
}

/** A step of its own, because the process that converted the weights may have been killed before it. */
async function removeSources(target: string): Promise<void> {
  const folder = sourceFolder(target);
  if (!existsSync(folder)) return;
  // The model works without this, so a home that cannot be written does not stop it.
  await withLock(target, () => rm(folder, { recursive: true, force: true })).catch(() => {});
}

/**
 * The path of a model's GGUF file, which is downloaded or converted if this is its first use.
 * `onStart` is called before that work, once the hub and the disk are known to allow it.
 */
export async function fetchModel(
  workspace: Workspace,
  wanted: ModelSource,
  signal: AbortSignal,
  onStart?: () => void,
): Promise<string> {
  const source = preferCopy(workspace, wanted);
  const target = modelPath(workspace, source);
  if (source.kind === 'gguf') return target;
  const isHub = source.kind === 'hub';
  const name = isHub ? (source.file ?? source.repo) : basename(source.path);
  const make = async (): Promise<void> => {
    const needs = await survey(workspace.env, source, target, signal);
    await ensureRoom(workspace, name, needs);
    onStart?.();
    const { missing } = needs;
    const gguf = missing.find(({ path }) => path === target);
    if (gguf) return download(workspace, gguf, target, name, signal);
    const folder = isHub ? sourceFolder(target) : source.path;
    return fetchAndConvert(workspace, { name, folder, target, missing }, signal);
  };
  await makeOnce(target, make, workspace.reporter, signal);
  await removeSources(target);
  return target;
}

/** Fetches a model and the runtime side by side. The first failure stops the other. */
export async function prepareModel(
  workspace: Workspace,
  wanted: ModelSource,
  signal: AbortSignal,
): Promise<string> {
  const failure = new AbortController();
  const either = AbortSignal.any([signal, failure.signal]);
  const fail = (error: unknown): void => failure.abort(error);
  // Nothing is installed for a model that cannot be had.
  let installing: Promise<void> | undefined;
  const install = (): void => void (installing ??= installRuntime(workspace, either).catch(fail));
  await fetchModel(workspace, wanted, either, install).then(install, fail);
  await installing;
  either.throwIfAborted();
  return modelPath(workspace, wanted);
}
