// Embedding a tool takes milliseconds, and a library may hold thousands, so each text is embedded once.
import { createHash } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Embed } from '../core/model.ts';
import type { Workspace } from '../core/workspace.ts';

/** A line for each text: its hash, a space, and its vector in base64. A line that was cut short is ignored. */
interface Store {
  file: string;
  vectors: Map<string, Float32Array>;
}

const CACHE_FORMAT = 1;
const BATCH = 64;
const PROBE = 'Which model is this?';

const stores = new WeakMap<Embed, Promise<Store>>();

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 32);

async function openStore(home: string, embed: Embed): Promise<Store> {
  // An embedder has no name, so it is known by its answer to a fixed text. Signs survive differences in rounding.
  const [probe = new Float32Array()] = await embed([PROBE]);
  const model = digest(`${probe.length} ${probe.subarray(0, 32).map(Math.sign).join()}`);
  const file = join(home, 'cache', 'tool-vectors', `v${CACHE_FORMAT}-${model}.txt`);
  const vectors: Store['vectors'] = new Map();
  for (const line of (await readFile(file, 'latin1').catch(() => '')).split('\n')) {
    const [key = '', encoded = ''] = line.split(' ');
    const bytes = Uint8Array.from(Buffer.from(encoded, 'base64'));
    if (bytes.length === probe.byteLength) vectors.set(key, new Float32Array(bytes.buffer));
  }
  return { file, vectors };
}

async function keep({ file, vectors }: Store, texts: string[], embedded: Float32Array[]): Promise<void> {
  const lines = embedded.map((vector, index) => {
    const key = digest(texts[index] ?? '');
    vectors.set(key, vector);
    return `\n${key} ${Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength).toString('base64')}`;
  });
  try {
    await mkdir(dirname(file), { recursive: true });
    await appendFile(file, lines.join(''));
  } catch {
    // A home that cannot be written only costs time.
  }
}

/** The vectors of the texts. Each batch is saved as it is made, so an interrupted first search resumes. */
export async function cachedVectors(
  workspace: Workspace,
  embed: Embed,
  texts: string[],
): Promise<Float32Array[]> {
  const opening = stores.get(embed) ?? openStore(workspace.home, embed);
  stores.set(embed, opening);
  const store = await opening;
  const missing = [...new Set(texts)].filter((text) => !store.vectors.has(digest(text)));
  for (let start = 0; start < missing.length; start += BATCH) {
    const batch = missing.slice(start, start + BATCH);
    await keep(store, batch, await embed(batch));
    if (missing.length > BATCH)
      workspace.reporter.progress('Indexing tools by meaning', start + batch.length, missing.length);
  }
  return texts.map((text) => store.vectors.get(digest(text)) ?? new Float32Array());
}
