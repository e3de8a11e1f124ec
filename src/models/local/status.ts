import { existsSync } from 'node:fs';
import { toMusterError } from '../../core/errors.ts';
import { CAPABLE_MODEL_HINT } from '../../core/model.ts';
import type { Workspace } from '../../core/workspace.ts';
import { knownObstacle } from './default-model.ts';
import { isOffline } from './fetch/hub.ts';
import { modelPath } from './fetch/model-file.ts';
import { DEFAULT_MODEL, EMBEDDER, LIGHT_NAME, LIGHT_WRITER } from './known-models.ts';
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

function defaultStatus(workspace: Workspace): LocalCheck {
  const name = 'Embedded model';
  const obstacle = knownObstacle(workspace);
  if (!obstacle) return presence(workspace, name, DEFAULT_MODEL.repo, modelPath(workspace, DEFAULT_MODEL));
  const detail = `${LIGHT_NAME} stands in for ${DEFAULT_MODEL.repo}: ${obstacle}`;
  return { name, ok: false, detail, hint: CAPABLE_MODEL_HINT };
}

/** What `doctor` shows of the embedded models. Nothing is downloaded or loaded. */
export async function localStatus(workspace: Workspace): Promise<LocalCheck[]> {
  return [
    runtimeStatus(workspace),
    defaultStatus(workspace),
    presence(workspace, 'Light model', LIGHT_WRITER.repo, modelPath(workspace, LIGHT_WRITER)),
    presence(workspace, 'Embeddings', EMBEDDER.repo, modelPath(workspace, EMBEDDER)),
  ];
}
