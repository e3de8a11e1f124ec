import { CancellationScope } from '@temporalio/workflow';
import { MusterError } from '../../../core/errors.ts';
import type { Clock } from './clock.ts';

/** Temporal's cancellation scope, which says only that it was cancelled, with the reason that the engine needs. */
export class StopScope {
  readonly #scope = new CancellationScope();
  readonly #clock: Clock;
  readonly #parent: StopScope | undefined;
  readonly #endsAt: number;
  #reason: MusterError | undefined;

  constructor(clock: Clock, parent?: StopScope, endsAt = Infinity) {
    this.#clock = clock;
    this.#parent = parent;
    this.#endsAt = endsAt;
  }

  stop(reason: MusterError): void {
    this.#reason ??= reason;
    this.#scope.cancel();
  }

  /** Nothing starts after a stop, and whatever it interrupts fails at once with its reason. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    this.#throwIfStopped();
    try {
      return await Promise.race([this.#scope.run(work), this.#scope.cancelRequested]);
    } catch (error) {
      this.#throwIfStopped();
      throw error;
    }
  }

  async within<T>(
    endsAt: number,
    expired: () => MusterError,
    work: (scope: StopScope) => Promise<T>,
  ): Promise<T> {
    // A timer costs two events of history, and one that the outer deadline precedes would never fire.
    if (endsAt >= this.#endsAt) return this.run(() => work(this));
    return this.run(async () => {
      const child = new StopScope(this.#clock, this, endsAt);
      child
        .run(() => this.#clock.until(endsAt))
        .then(
          () => child.stop(expired()),
          () => {},
        );
      try {
        return await child.run(() => work(child));
      } finally {
        child.#scope.cancel();
      }
    });
  }

  #throwIfStopped(): void {
    if (this.#reason) throw this.#reason;
    if (this.#parent) this.#parent.#throwIfStopped();
    if (this.#scope.consideredCancelled) throw new MusterError('cancelled', 'Cancelled.');
  }
}
