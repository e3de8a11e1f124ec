// An agent's instruction and tools start each of its prompts. Their evaluated state loads from a file in a
// small part of the time that reading them takes, so it is kept between commands.
import { existsSync } from 'node:fs';
import { readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../../../system/digest.ts';
import { makeFolder } from '../../../system/files.ts';
import type { Sequence } from '../runtime/llama-types.ts';

const MAX_BYTES = 1024 ** 3;
const OWNER_ONLY = 0o700;

/** Neither fails: a prefix that cannot be saved or restored is only read again. */
export interface SavedPrefixes {
  /** Replaces all that the context holds. */
  restore(sequence: Sequence, tokens: number[]): Promise<boolean>;
  /** The context must hold exactly these tokens. */
  save(sequence: Sequence, tokens: number[]): Promise<boolean>;
}

export interface PrefixStore {
  folder: string;
  /** Differs for each model file and runtime, since a state fits only those that made it. */
  model: string;
  /** A state holds its tokens, so one with a secret is never written. */
  holdsSecret: (tokens: number[]) => boolean;
  maxBytes?: number;
}

/** Removes those used longest ago. A killed process's draft goes the same way. */
async function prune(folder: string, maxBytes: number): Promise<void> {
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
  let bytes = 0;
  for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    if (bytes + stats.size > maxBytes) await rm(path, { force: true });
    else bytes += stats.size;
  }
}

export function openSavedPrefixes({
  folder,
  model,
  holdsSecret,
  maxBytes = MAX_BYTES,
}: PrefixStore): SavedPrefixes {
  const fileOf = (tokens: number[]): string =>
    join(folder, `${sha256(`${model} ${tokens.join()}`)}.v1.state`);
  const discard = (file: string): Promise<void> => rm(file, { force: true }).catch(() => {});

  return {
    async restore(sequence, tokens) {
      const file = fileOf(tokens);
      if (!existsSync(file)) return false;
      try {
        await sequence.loadStateFromFile(file, { acceptRisk: true });
        if (sequence.needsCheckpoints) await sequence.takeCheckpoint();
      } catch {
        await discard(file);
        return false;
      }
      await utimes(file, new Date(), new Date()).catch(() => {});
      return true;
    },
    async save(sequence, tokens) {
      if (holdsSecret(tokens)) return false;
      const file = fileOf(tokens);
      const draft = `${file}.${process.pid}.tmp`;
      try {
        makeFolder(folder, OWNER_ONLY);
        await sequence.saveStateToFile(draft);
        await rename(draft, file);
        await prune(folder, maxBytes);
      } catch {
        await discard(draft);
      }
      return existsSync(file);
    },
  };
}
