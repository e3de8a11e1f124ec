import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { MusterError } from '../../../core/errors.ts';
import type { Reporter } from '../../../core/workspace.ts';
import { withLock } from '../../../system/lock.ts';

const PATIENCE_SECONDS = 0.5;

/**
 * Calls `make` unless the target exists or another process makes it first. A download has no upper
 * bound on its time, so the wait has none either, and is cut in slices to hear the signal.
 */
export async function makeOnce(
  target: string,
  make: () => Promise<void>,
  reporter: Reporter,
  signal: AbortSignal,
): Promise<void> {
  for (let attempt = 0; !existsSync(target); attempt++) {
    signal.throwIfAborted();
    if (attempt === 1) reporter.note(`Waiting for another process, which is fetching ${basename(target)}.`);
    try {
      return await withLock(target, async () => (existsSync(target) ? undefined : make()), PATIENCE_SECONDS);
    } catch (error) {
      if (!(error instanceof MusterError && error.code === 'timed_out')) throw error;
    }
  }
}
