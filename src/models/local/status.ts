import { CAPABLE_MODEL_HINT } from '../../core/remedy.ts';
import { existsSync } from 'node:fs';
import { toMusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { predictDefault } from './default-model.ts';
import { whyNotBetter } from './default-notices.ts';
import { isOffline } from './fetch/hub.ts';
import { modelPath, presenceOf } from './fetch/model-file.ts';
import { DEFAULT_MODELS, EMBEDDER, LIGHT_NAME, LIGHT_WRITER, type Memory } from './known-models.ts';
import { RUNTIME_NAME, runtimeFolder } from './runtime/install.ts';
import { fixedThreads } from './runtime/threads.ts';

export interface LocalCheck {
  name: string;
  ok: boolean;
  detail: string;
  hint?: string;
}

/** What has yet to be fetched is no fault, unless nothing may be fetched. */
function presence({ env }: Workspace, name: string, what: string, path: string): LocalCheck {
  if (existsSync(path)) return { name, ok: true, detail: `${what}, at ${path}` };
  if (!isOffline(env)) return { name, ok: true, detail: `${what}, fetched on first use` };
  const hint = 'Unset HF_HUB_OFFLINE for one run.';
  return { name, ok: false, detail: `${what} is not here, and HF_HUB_OFFLINE is set`, hint };
}

function runtimeStatus(workspace: Workspace): LocalCheck {
  const name = 'Embedded runtime';
  try {
    fixedThreads(workspace.env);
    return presence(workspace, name, RUNTIME_NAME, runtimeFolder(workspace));
  } catch (error) {
    const { message, hint } = toMusterError(error);
    return { name, ok: false, detail: message, hint };
  }
}

async function defaultStatus(workspace: Workspace, memory?: Memory): Promise<LocalCheck> {
  const name = 'Embedded model';
  const choice = await predictDefault(workspace, memory);
  const withReasons = (what: string): string => [`${what}.`, ...whyNotBetter(choice)].join(' ');
  if (!choice.model) {
    return { name, ok: false, detail: withReasons(`${LIGHT_NAME} stands in`), hint: CAPABLE_MODEL_HINT };
  }
  const { source } = choice.model;
  const next = DEFAULT_MODELS[DEFAULT_MODELS.indexOf(choice.model) + 1]?.source.repo ?? LIGHT_NAME;
  const state = {
    ready: `at ${modelPath(workspace, source)}`,
    begun: 'partly here, and finished on first use',
    absent: `fetched on first use; if the hub does not serve it, ${next}`,
  }[presenceOf(workspace, source)];
  return { name, ok: true, detail: withReasons(`${source.repo}, ${state}`) };
}

/** What `doctor` shows of the embedded models. Nothing is downloaded or loaded. `memory` stands in for this machine's. */
export async function localStatus(workspace: Workspace, memory?: Memory): Promise<LocalCheck[]> {
  return [
    runtimeStatus(workspace),
    await defaultStatus(workspace, memory),
    presence(workspace, 'Light model', LIGHT_WRITER.repo, modelPath(workspace, LIGHT_WRITER)),
    presence(workspace, 'Embeddings', EMBEDDER.repo, modelPath(workspace, EMBEDDER)),
  ];
}
