/** The longest delay that a timer takes; a larger one would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * An abort signal in a tree. Children are kept in a set and not as listeners, because adding a
 * listener takes time in proportion to those already there, and a panel may have thousands.
 */
export class CancelScope {
  readonly #controller = new AbortController();
  readonly #children = new Set<CancelScope>();
  #reject: ((reason: unknown) => void) | undefined;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  cancel(reason: unknown): void {
    this.#reject?.(reason);
    this.#controller.abort(reason);
    for (const child of this.#children) child.cancel(reason);
  }

  /** Runs work in a child scope. It rejects as soon as that is cancelled, even if the work takes no notice. */
  async within<T>(
    seconds: number,
    expired: () => unknown,
    work: (scope: CancelScope) => Promise<T>,
  ): Promise<T> {
    this.signal.throwIfAborted();
    const child = new CancelScope();
    const timer = setTimeout(() => child.cancel(expired()), Math.min(seconds * 1000, MAX_TIMER_MS));
    this.#children.add(child);
    try {
      return await new Promise<T>((resolve, reject) => {
        child.#reject = reject;
        work(child).then(resolve, reject);
      });
    } finally {
      clearTimeout(timer);
      this.#children.delete(child);
    }
  }
}
