import { setMaxListeners } from 'node:events';
import { MusterError } from '../../core/errors.ts';
import type { RunState } from '../api-types.ts';
import type { RunRequest, Services } from '../services.ts';
import type { Limits } from '../settings.ts';
import { Run, type RunOptions } from './run.ts';
import { Slots } from './slots.ts';

/** Finished runs stay a while for callers that come late. After that, the history has them. */
const MAX_RECENT_RUNS = 200;
const MAX_RECENT_CHARACTERS = 16 * 1024 ** 2;

/** The runs of one server, whichever protocol started them. */
export class Runs {
  isStopping = false;
  readonly #services: Services;
  readonly #slots: Slots;
  readonly #live = new Map<string, Run>();
  readonly #recent = new Map<string, Run>();
  readonly #stopped = new AbortController();
  #recentSize = 0;

  constructor(services: Services, limits: Limits) {
    this.#services = services;
    this.#slots = new Slots(limits);
    setMaxListeners(0, this.#stopped.signal);
  }

  find(id: string): Run | undefined {
    return this.#live.get(id) ?? this.#recent.get(id);
  }

  /** From memory, else from the history. */
  async stateOf(id: string): Promise<RunState | undefined> {
    const run = this.find(id);
    if (run) return run.state;
    const stored = await this.#services.history.timeline(id);
    return (
      stored && { ...stored.result, run_id: id, agent: stored.agent, status: stored.status, approvals: [] }
    );
  }

  /** Rejects when the request is at fault or the server is full. Any later failure is the run's result. */
  async start(request: RunRequest, options: RunOptions = {}): Promise<Run> {
    const slot = this.#slots.take();
    const prepared = await this.#services.prepare(request).catch((error: unknown) => {
      slot.release();
      throw error;
    });
    const run = new Run(prepared, slot, options);
    if (this.#stopped.signal.aborted) run.cancel(this.#stopped.signal.reason);
    this.#live.set(run.id, run);
    void run.finished.then(() => this.#retire(run));
    return run;
  }

  /** For other work that calls a model, and so counts as a run. */
  async inTurn<T>(callers: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const slot = this.#slots.take();
    const signal = AbortSignal.any([callers, this.#stopped.signal]);
    try {
      await slot.turn(signal);
      signal.throwIfAborted();
      return await work(signal);
    } finally {
      slot.release();
    }
  }

  /** Waits for the runs, and cancels those that are left when the time is up. Gives their ids. */
  async stop(graceSeconds: number): Promise<string[]> {
    this.isStopping = true;
    let cutOff: string[] = [];
    const timer = setTimeout(() => {
      const hint = 'Its operator can go on with the run: `muster runs resume <id>`.';
      this.#stopped.abort(new MusterError('cancelled', 'The server stopped.', { hint }));
      cutOff = [...this.#live.keys()];
      for (const run of this.#live.values()) run.cancel(this.#stopped.signal.reason);
    }, graceSeconds * 1000);
    await this.#slots.idle();
    clearTimeout(timer);
    return cutOff;
  }

  #retire(run: Run): void {
    this.#live.delete(run.id);
    this.#recent.set(run.id, run);
    this.#recentSize += run.log.size;
    for (const old of this.#recent.values()) {
      const fits = this.#recent.size <= MAX_RECENT_RUNS && this.#recentSize <= MAX_RECENT_CHARACTERS;
      if (fits || old === run) break;
      this.#recent.delete(old.id);
      this.#recentSize -= old.log.size;
    }
  }
}
