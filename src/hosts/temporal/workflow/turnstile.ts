import { condition } from '@temporalio/workflow';
import type { Clock } from './clock.ts';

/** Temporal allows 2,000 pending activities, and 4 MB for all that one workflow task starts. */
const MAX_INSIDE = 500;

/** Every call passes here. It caps those under way, and closes when the run is to continue as new. */
export class Turnstile {
  readonly #isClosed: () => boolean;
  readonly #urgent: (() => void)[] = [];
  readonly #waiting: (() => void)[] = [];
  #inside = 0;

  constructor(isClosed: () => boolean) {
    this.#isClosed = isClosed;
  }

  /** A call that `cannotWait` is let in though the turnstile has closed. */
  async pass<T>(work: () => Promise<T>, cannotWait: boolean): Promise<T> {
    await new Promise<void>((enter) => {
      (cannotWait ? this.#urgent : this.#waiting).push(enter);
      this.#letOneIn();
    });
    try {
      return await work();
    } finally {
      this.#inside--;
      this.#letOneIn();
    }
  }

  /** Resolves when it has closed on a call and no other is under way. The wait counts against nobody's time. */
  async emptied(clock: Clock): Promise<undefined> {
    await condition(() => this.#waiting.length > 0 && this.#isClosed());
    await clock.pausedFor(() => condition(() => this.#inside === 0));
  }

  #letOneIn(): void {
    if (this.#inside === MAX_INSIDE) return;
    const enter = this.#urgent.shift() ?? (this.#isClosed() ? undefined : this.#waiting.shift());
    if (!enter) return;
    this.#inside++;
    enter();
  }
}
