// The real models, kept between runs in MUSTER_TEST_MODELS.
import { isSecretName } from '../../src/core/secrets/names.ts';
import { join, resolve } from 'node:path';
import { createReporter } from '../../src/cli/reporter.ts';
import { messageOf } from '../../src/core/errors.ts';
import { prepareModel } from '../../src/models/local/fetch/model-file.ts';
import type { HubSource } from '../../src/models/local/reference.ts';
import { packageRoot } from '../../src/system/package.ts';
import { openWorkspace } from '../../src/system/workspace.ts';
import { sandbox } from '../support/sandbox.ts';

const home = resolve(process.env.MUSTER_TEST_MODELS || join(packageRoot(), '.cache', 'models'));

// These tests need the hub, but none may find a provider's key or the user's own choice of model.
for (const name of Object.keys(process.env)) {
  const isChoice = isSecretName(name) || /^MUSTER_MODEL$|_BASE_URL$|^OLLAMA_/.test(name);
  if (isChoice && !name.startsWith('HF_')) delete process.env[name];
}

export const workspace = openWorkspace({
  env: { ...process.env, MUSTER_HOME: home },
  reporter: createReporter(),
});

/** The path of a model's GGUF file. */
export function realModel(source: HubSource): Promise<string> {
  return prepareModel(workspace, source, new AbortController().signal).catch((error: unknown) => {
    throw new Error(
      `A REAL MODEL CANNOT BE HAD, so nothing was tested on ${source.repo}.\n${messageOf(error)}`,
    );
  });
}

/** An empty project whose `MUSTER_HOME` has the models. */
export function project(files?: Record<string, string>) {
  const box = sandbox(files);
  box.env.MUSTER_HOME = home;
  return box;
}
