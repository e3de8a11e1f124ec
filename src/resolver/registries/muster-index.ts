import { valid } from 'semver';
import { isObject, type JsonObject } from '../../core/json.ts';
import { MAX_ARCHIVE_BYTES, readArchive } from '../packages/archive.ts';
import { isHash, isManifest } from '../packages/manifest.ts';
import { missingFromRegistry, type Release } from './release.ts';
import type { Source } from './source.ts';

export const INDEX = 'index.json';
export const MAX_INDEX_BYTES: number = 64 * 1024 * 1024;

export function archivePath(name: string, version: string): string {
  return `packages/${name}/${version}.tgz`;
}

export function musterReleases(source: Source, name: string, { versions }: JsonObject): Release[] {
  return Object.entries(isObject(versions) ? versions : {}).flatMap(([version, entry]) => {
    if (valid(version) !== version || !isObject(entry) || !isHash(entry.hash) || !isManifest(entry))
      return [];
    const path = archivePath(name, version);
    const download: Release['download'] = async () => {
      const archive = await source.read(path, MAX_ARCHIVE_BYTES);
      if (!archive) throw missingFromRegistry(path);
      return readArchive(archive, `The archive of ${name} ${version}`);
    };
    return [{ version, hash: entry.hash, main: entry.main, packed: entry.packed, download }];
  });
}
