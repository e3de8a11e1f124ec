import type { ModelSettings } from '../../core/agent-config.ts';
import { MusterError } from '../../core/errors.ts';
import { CAPABLE_MODEL_HINT, type Embed, type Model } from '../../core/model.ts';
import type { Workspace } from '../../core/workspace.ts';

export interface LocalModels {
  /** `name` is what follows `local/`. `undefined` is the default, which falls back to `local/light`. */
  open(name: string | undefined, settings: ModelSettings, signal: AbortSignal): Promise<Model>;
  /** `cached` downloads nothing. `undefined` when the embedding model cannot be had. */
  embedder(mode: 'fetch' | 'cached', signal?: AbortSignal): Promise<Embed | undefined>;
  /** One score for each list of topics. `null` when the embedding model cannot be had. */
  nearness(text: string, topics: string[][], signal: AbortSignal): Promise<number[] | null>;
  close(): Promise<void>;
}

export function createLocalModels(workspace: Workspace): LocalModels {
  const absent = new MusterError('model_unavailable', 'No embedded model is installed.', {
    hint: CAPABLE_MODEL_HINT,
  });
  return {
    async open(name) {
      if (name !== undefined && name !== 'light') throw absent;
      if (name === undefined) workspace.reporter.warn(`Using local/light. ${CAPABLE_MODEL_HINT}`);
      return { traits: { name: 'local/light', decides: false }, generate: () => Promise.reject(absent) };
    },
    embedder: async () => undefined,
    nearness: async () => null,
    close: async () => {},
  };
}
