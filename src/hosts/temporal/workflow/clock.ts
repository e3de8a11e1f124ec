import { condition, sleep } from '@temporalio/workflow';

/** A longer wait is made of several timers, since the server refuses absurd ones. */
const MAX_TIMER_MS = 2 ** 31;

/** The time that counts towards a run's limits. It stands still while a person is waited for, who may take days. */
export class Clock {
  #pauses = 0;
  #pausedAt = 0;
  #pausedMs: number;

  constructor(time = Date.now()) {
    this.#pausedMs = Date.now() - time;
  }

  now(): number {
    return (this.#pauses > 0 ? this.#pausedAt : Date.now()) - this.#pausedMs;
  }

  async until(time: number): Promise<void> {
    while (this.now() < time) {
      await sleep(Math.min(Math.ceil(time - this.now()), MAX_TIMER_MS));
      await condition(() => this.#pauses === 0);
    }
  }

  async pausedFor<T>(work: () => Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) this.#pausedAt = Date.now();
    try {
      return await work();
    } finally {
      if (--this.#pauses === 0) this.#pausedMs += Date.now() - this.#pausedAt;
    }
  }
}
