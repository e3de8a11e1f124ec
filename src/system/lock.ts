import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { MusterError, systemCodeOf } from '../core/errors.ts';

/** The holder refreshes its lock twice in this time, so an older one belongs to a process that died. */
const STALE_MS = 10_000;
const RETRY_MS = 50;

/** Runs `work` while no other process holds the lock of that path, which need not exist. */
export async function withLock<T>(path: string, work: () => Promise<T>, waitSeconds = 120): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const release = await lock(path, {
    realpath: false,
    stale: STALE_MS,
    retries: { retries: (waitSeconds * 1000) / RETRY_MS, factor: 1, minTimeout: RETRY_MS },
    // The default throws from a timer and ends the process. Writes under a lock are atomic in any case.
    onCompromised() {},
  }).catch((error: unknown) => {
    if (systemCodeOf(error) !== 'ELOCKED') throw error;
    throw new MusterError(
      'timed_out',
      `Another Muster process has held ${path} for ${waitSeconds} seconds.`,
      {
        hint: 'Wait for it to finish, or stop it, and try again.',
        retryable: true,
      },
    );
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
