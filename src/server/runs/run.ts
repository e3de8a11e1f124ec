import { Story } from './story.ts';
import { AnswerText } from '../../core/answer-text.ts';
import { MusterError } from '../../core/errors.ts';
import type { RunEvent, RunResult } from '../../core/events.ts';
import type { RunState, StreamEvent } from '../api-types.ts';
import type { PreparedRun } from '../services.ts';
import { Approvals } from './approvals.ts';
import { EventLog } from './event-log.ts';
import type { Slot } from './slots.ts';

export interface RunOptions {
  /** Whether the caller follows the events, and can answer a request for approval. */
  canAsk?: boolean;
  /** Cancels the run. */
  signal?: AbortSignal;
  onEvent?: (event: StreamEvent) => void;
  /** Of the earlier attempts, for a run that is resumed. */
  story?: Story;
}

/** A run from its place in the queue until it ends or waits, as the one stream of events that each protocol translates. */
export class Run {
  readonly id: string;
  readonly log: EventLog = new EventLog();
  readonly approvals: Approvals;
  readonly finished: Promise<RunResult>;
  /** The events up to this id are in the history, and not in `log`. */
  readonly startId: number;
  /** When it ended here. */
  endedAt = Infinity;
  readonly #story: Story;
  readonly #agent: string;
  readonly #options: RunOptions;
  readonly #controller = new AbortController();
  readonly #answer = new AnswerText();
  #hasStarted = false;
  #result: RunResult | undefined;

  constructor(prepared: PreparedRun, slot: Slot, options: RunOptions) {
    this.id = prepared.id;
    this.#agent = prepared.agent;
    this.#options = options;
    this.#story = options.story ?? new Story();
    this.startId = this.#story.lastId;
    this.approvals = new Approvals((event) => this.#emit(event), this.#controller.signal);
    this.finished = this.#carryOut(prepared, slot);
  }

  get state(): RunState {
    const status = this.#hasStarted ? 'running' : 'queued';
    return { run_id: this.id, agent: this.#agent, status, ...this.#result, approvals: this.approvals.open };
  }

  /** From the first, at the reader's own pace. */
  async *events(signal: AbortSignal): AsyncGenerator<StreamEvent> {
    for await (const { id, data } of this.log.follow(0, signal)) {
      // The log's note of a gap has no id.
      if (id === undefined) throw new MusterError('timed_out', 'The caller fell too far behind the stream.');
      yield JSON.parse(data) as StreamEvent;
    }
  }

  cancel(reason: unknown = new MusterError('cancelled', 'Cancelled.')): void {
    this.#controller.abort(reason);
  }

  async #carryOut(prepared: PreparedRun, slot: Slot): Promise<RunResult> {
    const { signal } = this.#controller;
    const { canAsk, signal: callers } = this.#options;
    const cancel = (): void => this.cancel(callers?.reason);
    if (callers?.aborted) cancel();
    callers?.addEventListener('abort', cancel);

    // One that is cancelled in the queue still starts and ends at once, so that the history has it.
    await slot.turn(signal);
    this.#hasStarted = true;
    const asker = canAsk ? this.approvals : undefined;
    const result = await prepared.start({ signal, asker, onEvent: (event) => this.#pass(event) });
    callers?.removeEventListener('abort', cancel);
    // For a caller who can answer, a run that waits has not finished.
    if (!canAsk || !result.waiting_for) {
      this.#result = result;
      this.#emit({ type: 'run_finished', result });
    }
    this.endedAt = Date.now();
    this.log.end();
    slot.release();
    return result;
  }

  /** Text that may yet turn out to be a tool call is held back until it is known to be the answer. */
  #pass(event: RunEvent): void {
    const text = this.#answer.take(event);
    if (event.type === 'text_delta' && event.final) return text ? this.#emit({ ...event, text }) : undefined;
    const isLast = event.type === 'agent_finished' && !event.span.includes('/');
    const rest = isLast && this.#answer.heldBack(event.output);
    if (rest) this.#emit(rest);
    this.#emit(event);
  }

  #emit(event: StreamEvent): void {
    const id = this.#story.take(event);
    if (id === undefined) return;
    this.log.add(event, id);
    this.#options.onEvent?.(event);
  }
}
