// Room on the disk, and the unfinished files that a download or a conversion goes on from.
import { readdirSync } from 'node:fs';
import { rm, statfs } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { systemCodeOf } from '../../core/errors.ts';
import { nearestPresent, statIfPresent } from '../../system/files.ts';
import { formatBytes } from '../../system/text-file.ts';

export const MIN_BYTES_FOR_A_BAR: number = 4 * 1024 * 1024;

export const sizeOf = (file: string): number => statIfPresent(file)?.size ?? 0;

export function isDiskFault(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EACCES|EROFS|EIO)$/.test(systemCodeOf(error) ?? '');
}

/** A clause that says how far short of `bytes` a folder's disk is. A disk that tells no size is trusted. */
export async function diskShortage(folder: string, bytes: number): Promise<string | undefined> {
  const disk = await statfs(nearestPresent(folder)).catch(() => undefined);
  const free = disk?.blocks ? disk.bavail * disk.bsize : Infinity;
  if (bytes <= free) return undefined;
  return `it needs ${formatBytes(bytes)} of disk, and ${folder} has ${formatBytes(free)} free`;
}

/** A hash of the content is in the name, so that a part of another version is never continued. */
export function partPath(target: string, hash = 'unverified'): string {
  return `${target}.${hash.slice(0, 12)}.part`;
}

export function partsOf(target: string): string[] {
  const folder = dirname(target);
  return (statIfPresent(folder)?.isDirectory() ? readdirSync(folder) : [])
    .filter((name) => name.startsWith(`${basename(target)}.`) && name.endsWith('.part'))
    .map((name) => join(folder, name));
}

export async function removeOtherParts(target: string, kept: string): Promise<void> {
  for (const part of partsOf(target)) if (part !== kept) await rm(part);
}
