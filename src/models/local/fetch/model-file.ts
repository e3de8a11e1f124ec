import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Workspace } from '../../../core/workspace.ts';
import { sha256 } from '../../../system/digest.ts';
import { installRuntime } from '../runtime/install.ts';
import type { HubSource, ModelSource } from '../reference.ts';
import { download } from './download.ts';
import { requireFile } from './hub.ts';
import { makeOnce } from './make-once.ts';

/** Part of a converted file's name. Raise it when the conversion changes. */
const CONVERSION = 'v1';
const CONFIG = 'config.json';
const SAFETENSORS_FILES = ['tokenizer_config.json', 'tokenizer.json', 'model.safetensors'];

export function modelsFolder(workspace: Workspace): string {
  return join(workspace.home, 'models');
}

/** A copy of a repository in `MUSTER_MODELS_FOLDER` stands in for the hub. */
function preferCopy({ env, cwd }: Workspace, source: ModelSource): ModelSource {
  if (source.kind !== 'hub' || !env.MUSTER_MODELS_FOLDER) return source;
  const path = resolve(cwd, env.MUSTER_MODELS_FOLDER, source.repo, source.file ?? '');
  return existsSync(path) ? { kind: source.file ? 'gguf' : 'safetensors', path } : source;
}

/** Changes when a file in the folder does, so that new weights are converted anew. */
function fingerprint(folder: string): string {
  const files = readdirSync(folder)
    .filter((name) => /\.(json|safetensors)$/.test(name))
    .map((name) => {
      const { size, mtimeMs } = statSync(join(folder, name));
      return [name, size, mtimeMs];
    });
  return sha256(JSON.stringify([folder, files])).slice(0, 12);
}

/** Where a model's GGUF file is, or will be once it has been fetched. */
export function modelPath(workspace: Workspace, wanted: ModelSource): string {
  const source = preferCopy(workspace, wanted);
  if (source.kind === 'gguf') return source.path;
  if (source.kind === 'safetensors') {
    const name = `${basename(source.path)}.${fingerprint(source.path)}.${CONVERSION}.gguf`;
    return join(modelsFolder(workspace), name);
  }
  const name = source.file ?? `${basename(source.repo)}.${CONVERSION}.gguf`;
  return join(modelsFolder(workspace), source.repo, name);
}

async function fetchAndConvert(
  workspace: Workspace,
  source: HubSource,
  target: string,
  signal: AbortSignal,
): Promise<void> {
  const folder = `${target}.source`;
  const fetch = async (name: string): Promise<void> => {
    if (existsSync(join(folder, name))) return;
    const file = await requireFile(workspace.env, source, name, signal);
    await download(workspace, file, join(folder, name), source.repo, signal);
  };
  const { architectureOf, convertToGguf } = await import('../convert/convert.ts');
  await fetch(CONFIG);
  // A model that cannot be converted is refused before its weights are fetched.
  architectureOf(folder, source.repo);
  for (const name of SAFETENSORS_FILES) await fetch(name);
  await convertToGguf(folder, target, { name: source.repo, reporter: workspace.reporter, signal });
  await rm(folder, { recursive: true, force: true });
}

/** The path of a model's GGUF file, which is downloaded or converted if this is its first use. */
export async function fetchModel(
  workspace: Workspace,
  wanted: ModelSource,
  signal: AbortSignal,
): Promise<string> {
  const { env, reporter } = workspace;
  const source = preferCopy(workspace, wanted);
  const target = modelPath(workspace, source);
  if (source.kind === 'gguf') return target;
  const make = async (): Promise<void> => {
    if (source.kind === 'safetensors') {
      const { convertToGguf } = await import('../convert/convert.ts');
      return convertToGguf(source.path, target, { name: basename(source.path), reporter, signal });
    }
    if (!source.file) return fetchAndConvert(workspace, source, target, signal);
    return download(
      workspace,
      await requireFile(env, source, source.file, signal),
      target,
      source.file,
      signal,
    );
  };
  await makeOnce(target, make, reporter, signal);
  return target;
}

/** Fetches a model and the runtime side by side. The first failure stops the other. */
export async function prepareModel(
  workspace: Workspace,
  wanted: ModelSource,
  signal: AbortSignal,
): Promise<string> {
  const source = preferCopy(workspace, wanted);
  const path = modelPath(workspace, source);
  // Nothing is installed for a model that cannot be had.
  if (source.kind === 'hub' && !existsSync(path)) {
    await requireFile(workspace.env, source, source.file ?? CONFIG, signal);
  }
  const failure = new AbortController();
  const either = AbortSignal.any([signal, failure.signal]);
  const jobs = [installRuntime(workspace, either), fetchModel(workspace, source, either)];
  await Promise.all(jobs.map((job) => job.catch((error: unknown) => failure.abort(error))));
  either.throwIfAborted();
  return path;
}
