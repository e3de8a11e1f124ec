import type { HubSource } from './reference.ts';

export const DEFAULT_MODEL: HubSource & { file: string } = {
  kind: 'hub',
  repo: 'unsloth/Qwen3.5-4B-GGUF',
  file: 'Qwen3.5-4B-Q4_K_M.gguf',
};
export const DEFAULT_NAME = 'local/unsloth/Qwen3.5-4B-GGUF:Q4_K_M';

export const LIGHT_NAME = 'local/light';
/** The half of `local/light` that writes. */
export const LIGHT_WRITER: HubSource = { kind: 'hub', repo: 'HuggingFaceTB/SmolLM2-135M-Instruct' };
export const LIGHT_CONTEXT_TOKENS = 8192;

export const EMBEDDER: HubSource = { kind: 'hub', repo: 'sentence-transformers/all-MiniLM-L6-v2' };
export const EMBEDDING_LENGTH = 384;
