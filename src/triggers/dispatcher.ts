// Takes each arrival of one trigger to its end: starts its run, carries it on after a kill, and reports it.
import { errorFromData, toMusterError, type ErrorCode, type MusterError } from '../core/errors.ts';
import type { RunResult } from '../core/events.ts';
import { dueArrivals, dueRequest, reportArrival } from '../history/arrivals.ts';
import { isUnderWay } from '../history/records.ts';
import type { RunLog } from '../history/run-log.ts';
import type { Runs } from '../server/runs/runs.ts';
import type { RunRequest } from '../server/services.ts';
import { Pace } from './pace.ts';
import type { Trigger } from './trigger.ts';

/** For runs that another process carries on, such as `muster approve`. */
const POLL_MS = 250;
const RETRY_MS = 5000;
/** What is wrong with the input itself, so that no later try could start the run. */
const HOPELESS = new Set<ErrorCode>(['invalid_input', 'too_large']);

export interface DispatcherParts {
  history: RunLog;
  runs: Runs;
  stopping: AbortSignal;
  /** With nothing, runs start again. */
  report(problem?: string): void;
  onReported(): void;
}

function refused({ agent }: Trigger, id: string, error: MusterError): RunResult {
  const nothing = {
    output: null,
    delegated_to: [],
    usage: { input_tokens: 0, output_tokens: 0 },
    warnings: [],
  };
  return { run_id: id, agent, status: 'failed', ...nothing, error: error.toJSON() };
}

export class Dispatcher {
  readonly pace: Pace;
  readonly #trigger: Trigger;
  readonly #parts: DispatcherParts;
  readonly #working = new Map<string, Promise<void>>();
  /** Arrivals that are left alone until this time. */
  readonly #resting = new Map<string, number>();

  constructor(trigger: Trigger, parts: DispatcherParts) {
    this.#trigger = trigger;
    this.#parts = parts;
    this.pace = new Pace(parts.stopping);
  }

  /** Resolves when the server stops, once the runs that finish in time have been reported. */
  async run(): Promise<void> {
    do {
      await this.#pass().catch((error: unknown) => this.#parts.report(toMusterError(error).message));
    } while (await this.pace.wait(POLL_MS));
    await Promise.all(this.#working.values());
  }

  async #pass(): Promise<void> {
    const { concurrency } = this.#trigger;
    for (const [id, until] of this.#resting) if (until <= Date.now()) this.#resting.delete(id);
    const limit = concurrency + this.#resting.size;
    for (const id of await this.#parts.history.use((database) =>
      dueArrivals(database, this.#trigger, limit),
    )) {
      if (this.#working.size >= concurrency || this.#working.has(id) || this.#resting.has(id)) continue;
      this.#working.set(id, this.#work(id));
    }
  }

  async #work(id: string): Promise<void> {
    try {
      if (!(await this.#advance(id))) this.#resting.set(id, Date.now() + POLL_MS);
    } catch (error) {
      this.#resting.set(id, Date.now() + RETRY_MS);
      if (!this.#parts.stopping.aborted)
        this.#parts.report(`A run cannot start, and is tried again: ${toMusterError(error).message}`);
    }
    this.#working.delete(id);
    this.pace.nudge();
  }

  /** Gives whether it is done with. */
  async #advance(id: string): Promise<boolean> {
    const { history, runs } = this.#parts;
    const before = await history.get(id);
    if (before && isUnderWay(before)) return false;
    if (!before || before.status === 'interrupted') {
      let result: RunResult;
      try {
        result = await (await (before ? runs.resume(id) : this.#start(id))).finished;
      } catch (thrown) {
        const error = toMusterError(thrown);
        if (before || !HOPELESS.has(error.code)) throw error;
        return this.#report(id, refused(this.#trigger, id, error));
      }
      const after = await history.get(id);
      if (result.error && (!after || after.status === 'interrupted')) throw errorFromData(result.error);
      this.#parts.report();
    }
    return this.#report(id);
  }

  async #start(id: string): ReturnType<Runs['start']> {
    const { reference: agent, allow, inputs } = this.#trigger;
    const stored = await this.#parts.history.use((database) => dueRequest(database, id));
    const request = JSON.parse(stored ?? '{}') as RunRequest;
    return this.#parts.runs.start({ ...request, id, trigger: { agent, allow, inputs } });
  }

  async #report(id: string, refusal?: RunResult): Promise<boolean> {
    const targets = this.#trigger.targets.map((target) => target.id);
    const isDone = await this.#parts.history.use((database) =>
      reportArrival(database, this.#trigger, id, targets, refusal),
    );
    this.#parts.onReported();
    return isDone;
  }
}
