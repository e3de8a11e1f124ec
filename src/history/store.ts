import type { WaitingCall } from '../core/events.ts';
import { approvalsOf, listApprovals } from './approvals.ts';
import type { Message } from '../core/message.ts';
import type { Plan } from '../core/plan.ts';
import { statIfPresent } from '../system/files.ts';
import { Database, historyFile, patiently, unavailable, uploadsFolder } from './database.ts';
import { listRuns, type ListOptions } from './listing.ts';
import { pruneRuns, type PruneOptions } from './prune.ts';
import { idsStartingWith, readConversation, readEntries, readPlan, readRun, runNotFound } from './queries.ts';
import {
  eventsOf,
  type RunSummary,
  type StoredApproval,
  type StoredEvent,
  type StoredRun,
} from './records.ts';

/** The stored runs. Every method rejects with `history_unavailable` when the store cannot be read. */
export interface History {
  /** Newest first. */
  list(options?: ListOptions): Promise<RunSummary[]>;
  get(id: string): Promise<StoredRun | undefined>;
  /** In order, from the one after `after`. There are no `text_delta` events. Rejects with `run_not_found`. */
  events(id: string, after?: number): Promise<StoredEvent[]>;
  /** The messages to go on from after that run. Rejects with `run_not_found`. */
  conversation(id: string): Promise<Message[]>;
  /** As last run, without its secrets. Rejects with `run_not_found`. */
  plan(id: string): Promise<Plan>;
  /** The calls that wait for a person, oldest first. With `agents`, only in the runs of those. */
  waiting(agents?: string[]): Promise<WaitingCall[]>;
  /** All that a run has asked, answered or not. */
  approvals(id: string): Promise<StoredApproval[]>;
  /** Up to two ids that start so. */
  complete(prefix: string): Promise<string[]>;
  /** Gives the number of runs removed. */
  prune(options: PruneOptions): Promise<number>;
}

/** Opens its database on first use, and creates it only to write. */
export class RunStore implements History {
  readonly file: string;
  readonly uploads: string;
  #database: Database | undefined;

  constructor(home: string) {
    this.file = historyFile(home);
    this.uploads = uploadsFolder(home);
  }

  async use<T>(work: (database: Database) => T | Promise<T>): Promise<T> {
    try {
      return await patiently(() => work((this.#database ??= new Database(this.file))));
    } catch (error) {
      throw unavailable(this.file, error);
    }
  }

  /** For work that has nothing to do while there is no store. */
  async read<T>(work: (database: Database) => T | Promise<T>, withoutStore: () => T): Promise<T> {
    return this.#database || statIfPresent(this.file) ? this.use(work) : withoutStore();
  }

  #readRun<T>(id: string, work: (database: Database) => T): Promise<T> {
    return this.read(work, () => {
      throw runNotFound(id);
    });
  }

  list(options: ListOptions = {}): Promise<RunSummary[]> {
    return this.read(
      (database) => listRuns(database, options),
      () => [],
    );
  }

  get(id: string): Promise<StoredRun | undefined> {
    return this.read(
      (database) => readRun(database, id),
      () => undefined,
    );
  }

  events(id: string, after = 0): Promise<StoredEvent[]> {
    return this.#readRun(id, (database) =>
      eventsOf(readEntries(database, id)).filter(({ seq }) => seq > after),
    );
  }

  conversation(id: string): Promise<Message[]> {
    return this.#readRun(id, (database) => readConversation(database, id));
  }

  plan(id: string): Promise<Plan> {
    return this.#readRun(id, (database) => readPlan(database, id));
  }

  waiting(agents?: string[]): Promise<WaitingCall[]> {
    return this.read(
      (database) => listApprovals(database, 'open', agents),
      () => [],
    );
  }

  approvals(id: string): Promise<StoredApproval[]> {
    return this.read(
      (database) => approvalsOf(database, id),
      () => [],
    );
  }

  complete(prefix: string): Promise<string[]> {
    return this.read(
      (database) => idsStartingWith(database, prefix),
      () => [],
    );
  }

  prune(options: PruneOptions): Promise<number> {
    return this.read(
      (database) => pruneRuns(database, this.uploads, options),
      () => 0,
    );
  }

  close(): void {
    this.#database?.close();
    this.#database = undefined;
  }
}
