// Stops a run whichever process has it. A signal would end that process's other runs too, and Windows has none.
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterError } from '../core/errors.ts';
import { cancelWaiting } from './approvals.ts';
import type { Database } from './database.ts';
import { findRow, hasLiveOwner } from './queries.ts';
import type { RunStore } from './store.ts';

const LOOK_MS = 250;
const PATIENCE_MS = 10_000;

/** Gives whether a process still has the run. */
function askToStop(database: Database, id: string): boolean {
  return database.transaction(() => {
    const row = findRow(database, id);
    if (!row || !hasLiveOwner(row)) return false;
    database.run('INSERT OR IGNORE INTO stops VALUES (?)', id);
    return true;
  });
}

/** Resolves once the run has ended. One that waits for approval ends too. */
export async function stopRun(store: RunStore, id: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (await store.use((database) => askToStop(database, id))) {
    if (Date.now() > deadline) {
      throw new MusterError('timed_out', `The process that has the run ${id} does not answer.`, {
        hint: 'It may be suspended. The run stops as soon as that process goes on.',
      });
    }
    await sleep(LOOK_MS / 2);
  }
  await store.use((database) => cancelWaiting(database, id));
}

/** Looks for such requests, with one timer for all the runs of this process. */
export class StopWatcher {
  readonly #runs = new Map<string, AbortController>();
  #timer: NodeJS.Timeout | undefined;

  watch(database: Database, id: string): AbortSignal {
    const controller = new AbortController();
    this.#runs.set(id, controller);
    this.#timer ??= setInterval(() => this.#look(database), LOOK_MS).unref();
    return controller.signal;
  }

  release(id: string): void {
    this.#runs.delete(id);
    if (this.#runs.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #look(database: Database): void {
    try {
      for (const { run_id } of database.all<{ run_id: string }>('SELECT run_id FROM stops'))
        this.#runs.get(run_id)?.abort();
    } catch {
      // A store that cannot be read is reported by the run that writes to it.
    }
  }
}
