/** The longest delay that a timer takes; a larger one would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** A timer that can be paused, by several at once. */
class Countdown {
  readonly #onEnd: () => void;
  #leftMs: number;
  #pauses = 1;
  #startedAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(ms: number, onEnd: () => void) {
    this.#leftMs = ms;
    this.#onEnd = onEnd;
    this.resume();
  }

  pause(): void {
    if (this.#pauses++ > 0) return;
    clearTimeout(this.#timer);
    this.#leftMs -= Date.now() - this.#startedAt;
  }

  resume(): void {
    if (--this.#pauses > 0) return;
    this.#startedAt = Date.now();
    this.#timer = setTimeout(this.#onEnd, Math.max(0, Math.min(this.#leftMs, MAX_TIMER_MS)));
  }
}

/**
 * An abort signal in a tree. Children are kept in a set and not as listeners, because adding a
 * listener takes time in proportion to those already there, and a panel may have thousands.
 */
export class CancelScope {
  readonly #controller = new AbortController();
  readonly #children = new Set<CancelScope>();
  /** Its own, and those of the scopes above. */
  #countdowns: Countdown[] = [];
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
    const countdown = new Countdown(seconds * 1000, () => child.cancel(expired()));
    child.#countdowns = [...this.#countdowns, countdown];
    this.#children.add(child);
    try {
      return await new Promise<T>((resolve, reject) => {
        child.#reject = reject;
        work(child).then(resolve, reject);
      });
    } finally {
      countdown.pause();
      this.#children.delete(child);
    }
  }

  /** Stops every deadline that holds here while a person thinks. */
  async offTheClock<T>(wait: () => T | Promise<T>): Promise<T> {
    for (const countdown of this.#countdowns) countdown.pause();
    try {
      return await wait();
    } finally {
      for (const countdown of this.#countdowns) countdown.resume();
    }
  }
}
