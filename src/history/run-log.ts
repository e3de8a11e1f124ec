import type { RunSetup } from './records.ts';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '../replay/entries.ts';
import type { Wait } from './approvals.ts';
import type { FinishedRun, WaitingCall } from '../core/events.ts';
import type { Settings } from '../config/settings.ts';
import { MusterError } from '../core/errors.ts';
import type { RunInput } from '../core/input.ts';
import type { Message } from '../core/message.ts';
import { agentOf, type Plan } from '../core/plan.ts';
import type { Workspace } from '../core/workspace.ts';
import { unavailable, type Database } from './database.ts';
import { StopWatcher } from './stops.ts';
import { RunStore } from './store.ts';
import { insertRun, Journal, type NewRun } from './journal.ts';
import { tracesEndpoint } from './otel/settings.ts';
import type { RunTrace, Tracer } from './otel/tracer.ts';
import { findRow } from './queries.ts';
import { createIdentify } from '../identity/calls.ts';
import { createRecorder, type Recorder } from '../replay/recorder.ts';
import { safePlan, type SafePlan } from './safe-plan.ts';

const STORE_AGAIN_MS = 5000;
const OFF = /^(off|false|no|0)$/i;

export interface RunWriter extends Recorder {
  /** Aborts when someone asks, through the history, for the run to stop. */
  stopped: AbortSignal;
  /** Gives the calls that the run now waits for. */
  finish(run: FinishedRun): Promise<WaitingCall[]>;
}

interface OwnedRun {
  id: string;
  number: number;
  /** The entries that its journal has. */
  length: number;
  history: Message[];
  setup: RunSetup;
}

/** An app's store, and what its runs share in writing to it and in sending traces. */
export class RunLog extends RunStore {
  readonly isOn: boolean;
  readonly #workspace: Workspace;
  readonly #settings: Settings;
  readonly #plans = new WeakMap<Plan, SafePlan>();
  /** Conversations that are in the store, so that the next turn need not store them again. */
  readonly #conversations = new WeakMap<Message[], { id: string; messages: Message[] }>();
  readonly #warnings = new Set<string>();
  readonly #stops = new StopWatcher();
  #tracer: Promise<Tracer> | undefined;

  constructor(workspace: Workspace, settings: Settings) {
    super(workspace.home);
    const variable = workspace.env.MUSTER_HISTORY;
    this.isOn = variable ? !OFF.test(variable) : settings.history !== false;
    this.#workspace = workspace;
    this.#settings = settings;
  }

  safe(plan: Plan): SafePlan {
    const safe = this.#plans.get(plan) ?? safePlan(plan, this.#workspace.env, this.#settings.model);
    this.#plans.set(plan, safe);
    return safe;
  }

  override async conversation(id: string): Promise<Message[]> {
    const isFinal = (await this.get(id))?.status === 'completed';
    const messages = await super.conversation(id);
    return isFinal ? this.#remember(id, messages) : messages;
  }

  /** Adds a run to the store. Gives nothing, after a warning, when the store cannot be written. */
  async begin(plan: Plan, run: NewRun): Promise<RunWriter | undefined> {
    const safe = this.safe(plan);
    const { history = [], mustRecord } = run.setup;
    const known = this.#conversations.get(history);
    try {
      return await this.use((database) => {
        const isStored =
          known && sharedLength(known.messages, history) === Math.max(history.length, known.messages.length);
        const follows = isStored && findRow(database, known.id) ? known.id : undefined;
        const setup = follows ? { ...run.setup, history: undefined } : run.setup;
        return this.record(database, plan, {
          id: run.id,
          number: insertRun(database, safe, { ...run, setup, follows: follows ?? run.follows }),
          length: 0,
          history,
          setup,
        });
      });
    } catch (error) {
      if (mustRecord || (error instanceof MusterError && error.code === 'already_exists')) throw error;
      this.#warn(error);
      return undefined;
    }
  }

  record(
    database: Database,
    plan: Plan,
    { id, number, length, history, setup: { mustRecord, isFollowed } }: OwnedRun,
  ): RunWriter {
    const safe = this.safe(plan);
    const met: Wait[] = [];
    let failure: unknown;
    const journal = new Journal(database, safe, number, length, (error) => this.#warn((failure = error)));
    const strict = {
      add: (entry: Entry): void => journal.add(entry),
      flush: async (toDisk: boolean): Promise<void> => {
        await journal.flush(toDisk);
        if (toDisk && failure) throw unavailable(this.file, failure);
      },
    };
    if (length > 0) journal.add({ at: Date.now(), resumed: true });
    return {
      ...createRecorder(
        mustRecord ? strict : journal,
        createIdentify(safe.stringify),
        (span, { agent, tool, args }, inDoubt) =>
          met.push({ span, agent: agentOf(plan, agent).name, tool, args, inDoubt }),
      ),
      stopped: this.#stops.watch(database, id),
      finish: async ({ messages, ...result }) => {
        this.#stops.release(id);
        const kept = sharedLength(history, messages);
        const waits = result.error?.code === 'needs_approval' ? met : [];
        const store = (): ReturnType<Journal['finish']> =>
          journal.finish(result, { kept, added: messages.slice(kept) }, { waits, isFollowed });
        let waiting = await store();
        // Until it is stored, the run counts as under way here, and nobody else can finish it.
        while (!waiting && mustRecord) waiting = await sleep(STORE_AGAIN_MS).then(store);
        // A run that did not complete may be resumed, which would change its conversation under the next turn.
        if (waiting && result.status === 'completed') this.#remember(result.run_id, messages);
        return waiting ?? [];
      },
    };
  }

  /** Gives nothing unless the environment asks for traces. */
  async trace(id: string, input: RunInput, plan: Plan): Promise<RunTrace | undefined> {
    const endpoint = tracesEndpoint(this.#workspace.env);
    if (!endpoint) return undefined;
    this.#tracer ??= import('./otel/tracer.ts').then(({ createTracer }) =>
      createTracer(this.#workspace, endpoint),
    );
    return (await this.#tracer).start(id, input.text, this.safe(plan));
  }

  /** Sends the last traces, too. */
  async shutDown(): Promise<void> {
    this.close();
    await (await this.#tracer)?.close();
  }

  #remember(id: string, messages: Message[]): Message[] {
    // The copy shows whether the caller has changed the list since.
    this.#conversations.set(messages, { id, messages: [...messages] });
    return messages;
  }

  #warn(cause: unknown): void {
    const { message, hint } = unavailable(this.file, cause);
    if (this.#warnings.has(message)) return;
    this.#warnings.add(message);
    this.#workspace.reporter.warn(`${message} The run goes on unrecorded. ${hint ?? ''}`.trim());
  }
}

function sharedLength(a: Message[], b: Message[]): number {
  const different = a.findIndex((message, index) => message !== b[index]);
  return different < 0 ? a.length : different;
}
