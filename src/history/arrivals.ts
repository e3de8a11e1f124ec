// What triggers have taken in, and how far each has read.
import type { RunResult } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import { approvalsOf } from './approvals.ts';
import type { Database } from './database.ts';
import { addDeliveries, type TriggerKey } from './outbox.ts';
import { readRun } from './queries.ts';
import { openCalls } from './records.ts';

export interface Arrival {
  runId: string;
  /** JSON, from which its run is started. */
  request: string;
  /** JSON, which tells a receiver what the run was about. */
  origin: string;
}

/** Gives whether it is new. Once this returns, it is never lost. */
export function addArrival(
  database: Database,
  { file, name }: TriggerKey,
  { runId, request, origin }: Arrival,
): boolean {
  const sql = 'INSERT OR IGNORE INTO arrivals VALUES (?, ?, ?, ?, ?, 1, NULL)';
  return database.durably(() => database.run(sql, runId, file, name, request, origin)).changes === 1;
}

/** The ids of their runs, oldest first. */
export function dueArrivals(database: Database, { file, name }: TriggerKey, limit: number): string[] {
  const sql = 'SELECT run_id FROM arrivals WHERE is_due AND file = ? AND name = ? ORDER BY rowid LIMIT ?';
  return database.all<{ run_id: string }>(sql, file, name, limit).map(({ run_id }) => run_id);
}

/** Nothing once its run has been reported. */
export function dueRequest(database: Database, runId: string): string | undefined {
  const sql = 'SELECT request FROM arrivals WHERE run_id = ? AND is_due';
  return database.all<{ request: string | null }>(sql, runId)[0]?.request ?? undefined;
}

/**
 * Puts a run's result in the outbox, once for each time that it ends or asks something new. `refusal` stands for a
 * run that could never start. Gives false, and leaves the arrival due, when the run has moved on meanwhile.
 */
export function reportArrival(
  database: Database,
  key: TriggerKey,
  runId: string,
  targets: string[],
  refusal?: RunResult,
): boolean {
  return database.transaction(() => {
    const run = readRun(database, runId);
    const approvals = approvalsOf(database, runId);
    const result = run?.result ?? refusal;
    if (!result || approvals.some(({ state }) => state === 'answered')) return false;
    const [arrival] = database.all<{
      origin: string | null;
      reported: string | null;
    }>('SELECT origin, reported FROM arrivals WHERE run_id = ?', runId);
    const waiting = openCalls(approvals);
    // Each repeat of an event resumes its failed run, and to fail in the same way again is no news.
    const outcome = result.status === 'failed' ? result.error?.message : run?.ended_at;
    const news = waiting.length > 0 ? `asked ${approvals.length}` : `${result.status} ${outcome ?? ''}`;
    if (news !== arrival?.reported) {
      const trigger = { name: key.name, ...(JSON.parse(arrival?.origin ?? '{}') as JsonObject) };
      const answers = waiting.map(
        ({ approval_id: id }) => `Answer with \`muster approve ${id}\` or \`muster decline ${id}\`.`,
      );
      const body = JSON.stringify({
        ...result,
        error: result.error && { ...result.error, hint: answers.join('\n') || result.error.hint },
        waiting_for: waiting.length > 0 ? waiting : undefined,
        trigger,
      });
      addDeliveries(database, key, targets, { runId, news, body });
    }
    database.run(
      'UPDATE arrivals SET is_due = 0, reported = ?, request = iif(?, NULL, request) WHERE run_id = ?',
      news,
      Number(run !== undefined),
      runId,
    );
    return true;
  });
}

export function readCursor(database: Database, { file, name }: TriggerKey): unknown {
  const [row] = database.all<{ cursor: string }>(
    'SELECT cursor FROM cursors WHERE file = ? AND name = ?',
    file,
    name,
  );
  return row && JSON.parse(row.cursor);
}

export function writeCursor(database: Database, { file, name }: TriggerKey, cursor: unknown): void {
  database.transaction(() =>
    database.run('INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)', file, name, JSON.stringify(cursor)),
  );
}
