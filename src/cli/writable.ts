import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MusterError, systemCodeOf } from '../core/errors.ts';
import { nearestPresent, statIfPresent } from '../system/files.ts';

/** Only a trial tells: a folder's permissions say nothing of a read-only disk, or of /proc. */
function obstacleTo(file: string): string | undefined {
  try {
    const existing = statIfPresent(file);
    if (existing && !existing.isFile()) return existing.isDirectory() ? 'it is a folder' : 'it is not a file';
    const folder = nearestPresent(dirname(existing ? realpathSync(file) : file));
    if (!statIfPresent(folder)?.isDirectory()) return `${folder} is not a folder`;
    const trial = join(folder, `.muster.${process.pid}.tmp`);
    writeFileSync(trial, '', { flag: 'wx' });
    rmSync(trial);
    return undefined;
  } catch (error) {
    return `no file can be made there (${systemCodeOf(error)})`;
  }
}

/** Refuses a file that could not be written, before the work that it would hold has cost anything. */
export function assertWritable(flag: string, file: string): void {
  const obstacle = obstacleTo(file);
  if (obstacle) {
    throw new MusterError('usage', `${file} cannot be written: ${obstacle}.`, {
      hint: `Give ${flag} another path.`,
    });
  }
}
