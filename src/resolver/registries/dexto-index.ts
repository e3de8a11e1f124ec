// Dexto's `agent-registry.json` has plain files and folders, with no hashes and one version for the whole index.
import { basename, posix } from 'node:path';
import { coerce } from 'semver';
import { asText, type JsonObject } from '../../core/json.ts';
import { decodeText } from '../../system/text-file.ts';
import { isFolder } from '../folders.ts';
import { mainFileOf } from '../names/main-file.ts';
import { isPortablePath } from '../packages/manifest.ts';
import { createSizeGuard, MAX_PACKAGE_BYTES, readFolder, type Files } from '../packages/package.ts';
import { missingFromRegistry, type Release } from './release.ts';
import type { Source } from './source.ts';

const MENTIONED_FILE = /(?<=^|[\s"'[,=]|agent_dir *\}\}\/)(?:\.\/)?\w[\w./-]{0,200}\.[a-z]{1,5}\b/gm;

/** The main file, and the files that it and its YAML files mention: all that can be had without a listing. */
async function followMentions(source: Source, folder: string, main: string): Promise<Files> {
  const files: Files = new Map();
  const guard = createSizeGuard(main);
  const wanted = new Set([main]);
  for (const path of wanted) {
    const bytes = await source.read(posix.join(folder, path), MAX_PACKAGE_BYTES);
    guard(bytes?.length ?? 0);
    if (!bytes) continue;
    files.set(path, { bytes });
    for (const [mention] of /\.ya?ml$/i.test(path) ? decodeText(bytes).matchAll(MENTIONED_FILE) : []) {
      const next = posix.join(posix.dirname(path), mention);
      if (isPortablePath(next)) wanted.add(next);
    }
  }
  if (!files.has(main)) throw missingFromRegistry(posix.join(folder, main));
  return files;
}

export function dextoReleases(source: Source, entry: JsonObject, indexVersion: unknown): Release[] {
  const path =
    typeof entry.source === 'string' ? posix.normalize(entry.source).replace(/\/$/, '') : undefined;
  if (!isPortablePath(path)) return [];
  const version =
    [entry.version, indexVersion].map((text) => coerce(asText(text))?.version).find(Boolean) ?? '1.0.0';
  if (!asText(entry.source).endsWith('/')) {
    const main = posix.basename(path);
    return [{ version, main, download: () => followMentions(source, posix.dirname(path), main) }];
  }
  const local = source.locate?.(path);
  const main =
    typeof entry.main === 'string'
      ? posix.normalize(entry.main)
      : basename((local && mainFileOf(local)) ?? 'agent.yml');
  if (!isPortablePath(main)) return [];
  const download = async (): Promise<Files> =>
    local && isFolder(local) ? readFolder(local) : followMentions(source, path, main);
  return [{ version, main, download }];
}
