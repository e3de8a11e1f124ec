export type Queue = <T>(work: () => Promise<T>, signal?: AbortSignal) => Promise<T>;

/**
 * Runs work one piece at a time. A cancelled caller is released at once, though native code cannot
 * be interrupted: the next piece still waits until that code has returned.
 */
export function createQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (work, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const release = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', release);
      last = last
        .then(() => {
          signal?.throwIfAborted();
          return work();
        })
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener('abort', release));
    });
}
