import { storeWaits, reopenApprovals, type Wait } from './approvals.ts';
import type { Entry } from '../replay/entries.ts';
import { MusterError } from '../core/errors.ts';
import type { RunResult, WaitingCall } from '../core/events.ts';
import { clip, oneLine } from '../core/text.ts';
import { patiently, type Database } from './database.ts';
import { currentOwner, HEARTBEAT_MS } from './owner.ts';
import { findRow, hasLiveOwner, rowOf } from './queries.ts';
import { statusAfter, type RunSetup, type Turn } from './records.ts';
import type { SafePlan } from './safe-plan.ts';

const PREVIEW_LENGTH = 100;

export interface NewRun {
  id: string;
  agent: string;
  setup: RunSetup;
  follows?: string;
}

export interface Ending {
  waits: Wait[];
  /** Its caller goes on following it, and takes any status but `running` for its end. */
  isFollowed?: boolean;
}

function storePlan(database: Database, { hash, json }: SafePlan): void {
  if (database.all('SELECT 1 FROM plans WHERE hash = ?', hash).length > 0) return;
  database.run('INSERT INTO plans VALUES (?, ?)', hash, json);
}

function previewOf({ input }: RunSetup, plan: SafePlan): string {
  const text = plan.redact(input.text.trim() || input.attachments.map(({ name }) => name).join(', '));
  return clip(oneLine(text.slice(0, PREVIEW_LENGTH * 10).replace(/\p{Cc}/gu, ' ')), PREVIEW_LENGTH);
}

/** Adds a run, and gives its number. */
export function insertRun(database: Database, plan: SafePlan, { id, agent, setup, follows }: NewRun): number {
  const [preview, json] = [previewOf(setup, plan), plan.stringify(setup)];
  return database.transaction(() => {
    if (findRow(database, id)) {
      throw new MusterError('already_exists', `There is already a run ${id}.`, {
        hint: `Give this one another id, or go on with that one: \`muster runs resume ${id}\`.`,
      });
    }
    storePlan(database, plan);
    const { lastInsertRowid } = database.run(
      `INSERT INTO runs (id, agent, status, started_at, seen_at, owner, preview, plan_hash, follows)
       VALUES (?1, ?2, 'running', ?3, ?3, ?4, ?5, ?6, ?7)`,
      id,
      agent,
      Date.now(),
      currentOwner(),
      preview,
      plan.hash,
      follows ?? null,
    );
    database.run('INSERT INTO setups VALUES (?, ?)', lastInsertRowid, json);
    return lastInsertRowid;
  });
}

export function stillRunning(id: string): MusterError {
  return new MusterError('already_exists', `The run ${id} is still running.`, {
    hint: `Wait for it, or stop it: \`muster runs stop ${id}\`. See how far it is with \`muster runs show ${id}\`.`,
  });
}

/** Takes a run over, if its journal is still `length` entries long and nobody else has it. Gives its number. */
export function claimRun(database: Database, plan: SafePlan, id: string, length: number): number {
  return database.transaction(() => {
    const row = rowOf(database, id);
    const later = database.all(
      'SELECT 1 FROM journal WHERE run = ? AND first > ? LIMIT 1',
      row.number,
      length,
    );
    if (hasLiveOwner(row) || later.length > 0) throw stillRunning(id);
    storePlan(database, plan);
    database.run(
      `UPDATE runs SET status = 'running', owner = ?, seen_at = ?, plan_hash = ?, error_code = NULL WHERE number = ?`,
      currentOwner(),
      Date.now(),
      plan.hash,
      row.number,
    );
    database.run('DELETE FROM results WHERE run = ?', row.number);
    return row.number;
  });
}

/** Writes one run's entries. Those that arrive in the same turn of the event loop share a write. */
export class Journal {
  readonly #database: Database;
  readonly #plan: SafePlan;
  readonly #run: number;
  readonly #onFailure: (error: unknown) => void;
  readonly #heartbeat: NodeJS.Timeout;
  readonly #isResumed: boolean;
  #length: number;
  #waiting: string[] = [];
  #nextWrite: Promise<void> | undefined;
  #mustReachDisk = false;
  #isStopped = false;

  constructor(
    database: Database,
    plan: SafePlan,
    run: number,
    length: number,
    onFailure: (error: unknown) => void,
  ) {
    this.#database = database;
    this.#plan = plan;
    this.#run = run;
    this.#length = length;
    this.#isResumed = length > 0;
    this.#onFailure = onFailure;
    const beat = (): unknown => database.run('UPDATE runs SET seen_at = ? WHERE number = ?', Date.now(), run);
    this.#heartbeat = setInterval(() => void this.#tryToWrite(beat), HEARTBEAT_MS).unref();
  }

  add(entry: Entry): void {
    this.#waiting.push(this.#plan.stringify(entry));
    void this.flush();
  }

  /** Resolves when every entry so far would outlast the process, or with `toDisk` a power cut too. */
  flush(toDisk = false): Promise<void> {
    this.#mustReachDisk ||= toDisk;
    if (this.#waiting.length === 0) return Promise.resolve();
    return (this.#nextWrite ??= this.#writeAfterThisTurn());
  }

  /** Gives the calls that now wait, or nothing when the result could not be stored. */
  async finish(
    result: RunResult,
    turn: Turn,
    { waits, isFollowed }: Ending,
  ): Promise<WaitingCall[] | undefined> {
    clearInterval(this.#heartbeat);
    const { run_id: id, usage, error } = result;
    const status = isFollowed && waits.length > 0 ? 'running' : statusAfter(result);
    let waiting: WaitingCall[] = [];
    const [resultJson, turnJson] = [this.#plan.stringify(result), this.#plan.stringify(turn)];
    // A store that failed earlier gets one more chance, with all that it missed.
    this.#isStopped = false;
    await this.#tryToWrite(() => {
      this.#database.run(
        `UPDATE runs SET status = ?, owner = NULL, seen_at = ?, input_tokens = ?, output_tokens = ?, error_code = ?
         WHERE number = ?`,
        status,
        Date.now(),
        usage.input_tokens,
        usage.output_tokens,
        error?.code ?? null,
        this.#run,
      );
      this.#database.run('INSERT OR REPLACE INTO results VALUES (?, ?, ?)', this.#run, resultJson, turnJson);
      if (waits.length > 0 || (this.#isResumed && !error))
        waiting = storeWaits(this.#database, id, waits, this.#plan.stringify);
      else if (this.#isResumed) reopenApprovals(this.#database, id);
    });
    const wasStored = !this.#isStopped;
    this.#isStopped = true;
    return wasStored ? waiting : undefined;
  }

  async #writeAfterThisTurn(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    this.#nextWrite = undefined;
    if (this.#waiting.length > 0) await this.#tryToWrite();
  }

  async #tryToWrite(also?: () => unknown): Promise<void> {
    try {
      await patiently(() => this.#isStopped || this.#write(also));
    } catch (error) {
      this.#isStopped = true;
      this.#onFailure(error);
    }
  }

  #write(also?: () => unknown): void {
    const database = this.#database;
    database[this.#mustReachDisk ? 'durably' : 'transaction'](() => {
      if (this.#waiting.length > 0) {
        const entries = `[${this.#waiting.join(',')}]`;
        database.run('INSERT INTO journal VALUES (?, ?, ?)', this.#run, this.#length + 1, entries);
      }
      also?.();
    });
    this.#length += this.#waiting.length;
    this.#waiting = [];
    this.#mustReachDisk = false;
  }
}
