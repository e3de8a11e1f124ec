import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { statIfPresent } from '../../system/files.ts';

export interface HubSource {
  kind: 'hub';
  /** `owner/name`. */
  repo: string;
  /** A GGUF file. Absent means the repository's safetensors weights, which are converted. */
  file?: string;
  /** Set when `file` is only the usual name for this quantisation. */
  quantisation?: string;
}

export type ModelSource = HubSource | { kind: 'gguf'; path: string } | { kind: 'safetensors'; path: string };

const FORMS =
  'After local/ comes light, the path of a .gguf file or a folder, or a hub reference such as owner/repo-GGUF:Q4_K_M or hf:owner/repo/file.gguf.';
/** No part starts with a dot, so a reference cannot leave the folder that it is stored in. */
const HUB_REFERENCE =
  /^(?<prefix>hf:|hf\.co\/)?(?<owner>\w[\w.-]*)\/(?<name>\w[\w.-]*)(?::(?<tag>\w+)|\/(?<file>(?:\w[\w.-]*\/)*\w[\w.-]*\.gguf))?$/i;
const GGUF = /\.gguf$/i;

function inFolder(path: string): ModelSource {
  const names = readdirSync(path).sort();
  // llama.cpp finds the later parts of a split model itself, and a projector is not a model.
  const files = names.filter((name) => GGUF.test(name) && !/^mmproj|-(?!00001)\d{5}-of-\d{5}\./.test(name));
  const [only] = files;
  if (only && files.length === 1) return { kind: 'gguf', path: join(path, only) };
  if (!only && names.includes('config.json')) return { kind: 'safetensors', path };
  throw new MusterError('model_unavailable', `${path} holds ${only ? 'several models' : 'no model'}.`, {
    hint: only
      ? `Name one of them: ${files.join(', ')}.`
      : 'A folder needs one .gguf file, or config.json, tokenizer.json and .safetensors weights.',
  });
}

function onHub(reference: string): HubSource | undefined {
  const { prefix, owner, name, tag, file } = HUB_REFERENCE.exec(reference)?.groups ?? {};
  if (!owner || !name || GGUF.test(name)) return undefined;
  const repo = `${owner}/${name}`;
  const holdsGguf = /gguf/i.test(name);
  // Without either sign, a/b/c.gguf is a mistyped path, and is not sent to the hub.
  if (file) return prefix || holdsGguf ? { kind: 'hub', repo, file } : undefined;
  if (!tag && !holdsGguf) return { kind: 'hub', repo };
  const quantisation = (tag ?? 'Q4_K_M').toUpperCase();
  return { kind: 'hub', repo, file: `${name.replace(/[-_.]gguf$/i, '')}-${quantisation}.gguf`, quantisation };
}

/** What the text after `local/` means. Something on disk wins over the hub. */
export function parseReference(reference: string, cwd: string): ModelSource {
  const path = resolve(cwd, reference.replace(/^~(?=[\\/])/, homedir()));
  const stats = reference ? statIfPresent(path) : undefined;
  if (stats) return stats.isDirectory() ? inFolder(path) : { kind: 'gguf', path };
  const source = onHub(reference);
  if (source) return source;
  throw new MusterError('model_unavailable', `There is no model at ${path}.`, { hint: FORMS });
}
