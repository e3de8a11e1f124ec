import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { compareText, plural } from '../../core/text.ts';
import { sha256 } from '../../system/digest.ts';
import { formatBytes } from '../../system/text-file.ts';
import type { Manifest, Origin } from './manifest.ts';

export const MAX_PACKAGE_BYTES: number = 64 * 1024 * 1024;
export const MAX_PACKAGE_FILES = 5000;

export interface PackageFile {
  bytes: Buffer;
  executable?: boolean;
}

/** By path, with `/`. */
export type Files = Map<string, PackageFile>;

/** One version of an agent, whole and in memory, so that it is verified before any of it reaches the disk. */
export interface AgentPackage extends Manifest {
  name: string;
  version: string;
  hash: string;
  files: Files;
  /** Absent for a bundled agent. */
  origin?: Origin;
}

export function inPathOrder(files: Files): [string, PackageFile][] {
  return [...files].sort(([a], [b]) => compareText(a, b));
}

/** Of content alone: the same on every system, whatever the archive's dates, modes and compression. */
export function hashPackage({ main, packed = [] }: Manifest, files: Files): string {
  const links = packed.map((agent) => [agent.from, agent.reference, agent.main]);
  const contents = inPathOrder(files).map(([path, { bytes }]) => [path, sha256(bytes)]);
  return `sha256-${sha256(JSON.stringify([main, links, contents]))}`;
}

export function tooLarge(what: string): MusterError {
  const limit = `${formatBytes(MAX_PACKAGE_BYTES)} in ${plural(MAX_PACKAGE_FILES, 'file')}`;
  return new MusterError('install_failed', `${what} is over the limit for one agent: ${limit}.`, {
    hint: 'Large data belongs outside the agent, where a tool can reach it.',
  });
}

/** Gives a function to call with the size of each file before it is read, which throws at the limits. */
export function createSizeGuard(what: string): (bytes: number) => void {
  let [count, total] = [0, 0];
  return (bytes) => {
    total += bytes;
    if (++count > MAX_PACKAGE_FILES || total > MAX_PACKAGE_BYTES) throw tooLarge(what);
  };
}

export function readPackageFile(file: string, guard?: (bytes: number) => void): PackageFile {
  const { size, mode } = statSync(file);
  guard?.(size);
  return { bytes: readFileSync(file), executable: (mode & 0o100) !== 0 };
}

/** Hidden files hold keys and an editor's state more often than anything that an agent needs. */
export function isLeftOut(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules' || name === '__pycache__';
}

/** The regular files under a folder, as paths with `/`. Links are not followed. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (isLeftOut(entry.name)) return [];
    if (entry.isFile()) return [entry.name];
    return entry.isDirectory()
      ? filesUnder(join(folder, entry.name)).map((path) => `${entry.name}/${path}`)
      : [];
  });
}

export function readFolder(folder: string): Files {
  const guard = createSizeGuard(folder);
  return new Map(filesUnder(folder).map((path) => [path, readPackageFile(join(folder, path), guard)]));
}
