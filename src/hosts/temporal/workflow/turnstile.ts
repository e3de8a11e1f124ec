import { condition } from '@temporalio/workflow';
import type { Clock } from './clock.ts';

/** Temporal allows 2,000 pending activities, and 4 MB for all that one workflow task starts. */
const MAX_INSIDE = 500;

/** Every call passes here. It caps those under way, and closes when the run is to continue as new. */
export class Turnstile {
  readonly #isClosed: () => boolean;
  #inside = 0;
  #waiting = 0;

  constructor(isClosed: () => boolean) {
    this.#isClosed = isClosed;
  }

  /** A call that `cannotWait` is let in though the turnstile has closed. */
  async pass<T>(work: () => Promise<T>, cannotWait: boolean): Promise<T> {
    const mayEnter = (): boolean => this.#inside < MAX_INSIDE && (cannotWait || !this.#isClosed());
    this.#waiting++;
    try {
      while (!mayEnter()) await condition(mayEnter);
    } finally {
      this.#waiting--;
    }
    this.#inside++;
    try {
      return await work();
    } finally {
      this.#inside--;
    }
  }

  /** Resolves when it has closed on a call and no other is under way. The wait counts against nobody's time. */
  async emptied(clock: Clock): Promise<undefined> {
    await condition(() => this.#isClosed() && this.#waiting > 0);
    await clock.pausedFor(() => condition(() => this.#inside === 0));
  }
}
