import type { WaitingCall } from '../../core/events.ts';
import { runNotFound } from '../../history/queries.ts';
import { retell } from './story.ts';
import { setMaxListeners } from 'node:events';
import { messageOf, MusterError } from '../../core/errors.ts';
import type { Decision, RunState } from '../api-types.ts';
import type { PreparedRun, RunRequest, Services } from '../services.ts';
import type { Limits } from '../settings.ts';
import { Run, type RunOptions } from './run.ts';
import { Slots, type Slot } from './slots.ts';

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

  /** Another process may carry a run on, so memory is trusted only while the run is here, or once it has completed. */
  async stateOf(id: string): Promise<RunState | undefined> {
    const known = this.find(id)?.state;
    if (known?.status === 'completed') return known;
    const stored = await this.#services.history.state(id);
    const live = this.#live.get(id)?.state;
    if (!live) return stored ?? this.find(id)?.state;
    return { ...live, approvals: [...live.approvals, ...(stored?.approvals ?? [])] };
  }

  /** As `find`, but not for one that another process has taken up since it ended here. */
  async findCurrent(id: string): Promise<Run | undefined> {
    const { history } = this.#services;
    const ended = this.#recent.get(id);
    const mayHaveMoved = ended && ended.state.status !== 'completed' && (await history.state(id));
    if (mayHaveMoved && ((await history.endOf(id)) ?? Infinity) > ended.endedAt) this.#forget(id);
    return this.find(id);
  }

  /** The calls that wait for a person. */
  async waiting(limit?: number): Promise<WaitingCall[]> {
    return [...(await this.#services.history.waiting(limit)), ...this.#waitingInMemory()].slice(0, limit);
  }

  async countWaiting(): Promise<number> {
    return (await this.#services.history.countWaiting()) + this.#waitingInMemory().length;
  }

  /** Rejects when the request is at fault or the server is full. Any later failure is the run's result. */
  async start(request: RunRequest, options: RunOptions = {}): Promise<Run> {
    const slot = this.#slots.take({ isOwed: request.trigger !== undefined });
    const prepared = await this.#services.prepare(request).catch((error: unknown) => {
      slot.release();
      throw error;
    });
    return this.#launch(prepared, slot, options);
  }

  /** Carries on a stored run that has stopped, or that waits. One that is here already is left to go on. */
  async resume(id: string): Promise<Run> {
    const { history } = this.#services;
    const timeline = await history.timeline(id);
    if (!timeline) throw runNotFound(id);
    const { story } = retell(timeline, await history.approvals(id));
    const prepared = await this.#services.prepareResume(id);
    const options = { story, canAsk: prepared.isFollowed };
    return this.#live.get(id) ?? this.#launch(prepared, this.#slots.take({ isOwed: true }), options);
  }

  /** Gives whether such a question was open. */
  async answer(id: string, approvalId: string, decision: Decision): Promise<boolean> {
    if (this.#live.get(id)?.approvals.decide(approvalId, decision.approve)) return true;
    if (!(await this.#services.history.answer(id, approvalId, decision))) return false;
    await this.#actOnAnswer(id);
    return true;
  }

  /** For the answers that a server had stored, and not yet acted on, when it was killed. */
  async takeUpAnswered(): Promise<void> {
    for (const id of await this.#services.history.answered()) await this.#actOnAnswer(id);
  }

  async cancel(id: string): Promise<void> {
    const run = this.#live.get(id);
    run?.cancel();
    await run?.finished;
    await this.#services.history.stop(id);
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
      const hint = 'The run can be resumed once a server is up again, or with `muster runs resume <id>`.';
      this.#stopped.abort(new MusterError('cancelled', 'The server stopped.', { hint, retryable: true }));
      cutOff = [...this.#live.keys()];
      for (const run of this.#live.values()) run.cancel(this.#stopped.signal.reason);
    }, graceSeconds * 1000);
    await this.#slots.idle();
    clearTimeout(timer);
    return cutOff;
  }

  #waitingInMemory(): WaitingCall[] {
    return [...this.#live.values()].flatMap(({ id, approvals }) => approvals.waiting(id));
  }

  #launch(prepared: PreparedRun, slot: Slot, options: RunOptions): Run {
    const run = new Run(prepared, slot, options);
    if (this.#stopped.signal.aborted) run.cancel(this.#stopped.signal.reason);
    this.#forget(run.id);
    this.#live.set(run.id, run);
    void run.finished.then(({ waiting_for: waiting }) => {
      this.#live.delete(run.id);
      if (waiting) return this.#lookForAnswers(run.id);
      return options.story ? undefined : this.#keep(run);
    });
    return run;
  }

  async #actOnAnswer(id: string): Promise<void> {
    const { finished } = await this.resume(id);
    void finished.then(({ error, waiting_for: waiting }) => {
      if (error && !waiting && error.code !== 'cancelled')
        this.#services.reporter.warn(`The run ${id} failed after its answer: ${error.message}`);
    });
  }

  /** One may have come just after the run had looked. */
  async #lookForAnswers(id: string): Promise<void> {
    try {
      const approvals = this.isStopping ? [] : await this.#services.history.approvals(id);
      if (approvals.some(({ state }) => state === 'answered')) await this.#actOnAnswer(id);
    } catch (error) {
      this.#services.reporter.warn(`The run ${id} could not be carried on: ${messageOf(error)}`);
    }
  }

  #forget(id: string): void {
    this.#recentSize -= this.#recent.get(id)?.log.size ?? 0;
    this.#recent.delete(id);
  }

  #keep(run: Run): void {
    this.#recent.set(run.id, run);
    this.#recentSize += run.log.size;
    for (const old of this.#recent.values()) {
      const fits = this.#recent.size <= MAX_RECENT_RUNS && this.#recentSize <= MAX_RECENT_CHARACTERS;
      if (fits || old === run) break;
      this.#forget(old.id);
    }
  }
}
