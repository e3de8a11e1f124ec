// Results on their way out. A row stays until its run is pruned, so that it can be sent again.
import type { Delivery } from '../core/delivery.ts';
import { sha256 } from '../system/digest.ts';
import type { Database } from './database.ts';

/** A trigger is known by the real path of its file, and its name there. */
export interface TriggerKey {
  file: string;
  name: string;
}

export type Parcel = Delivery & { body: string };

const COLUMNS = 'id AS delivery_id, run_id, name AS "trigger", target, state AS status, attempts, error';

/** Within the transaction that reports the run. */
export function addDeliveries(
  database: Database,
  { file, name }: TriggerKey,
  targets: string[],
  { runId, news, body }: { runId: string; news: string; body: string },
): void {
  for (const target of targets) {
    const id = `msg_${sha256(JSON.stringify([runId, news, target])).slice(0, 24)}`;
    const sql = `INSERT OR IGNORE INTO outbox VALUES (?, ?, ?, ?, ?, ?, 'pending', 0, 0, NULL)`;
    database.run(sql, id, runId, file, name, target, body);
  }
}

/** Counts the attempt before it is made, since a kill may follow. A run's result never overtakes its notice. */
export function takeParcel(
  database: Database,
  { file, name }: TriggerKey,
  target: string,
): Parcel | undefined {
  const [parcel] = database.all<Parcel>(
    `SELECT ${COLUMNS}, body FROM outbox WHERE file = ? AND name = ? AND target = ? AND state = 'pending' AND next_at <= ?
     AND NOT EXISTS (SELECT 1 FROM outbox earlier INDEXED BY outbox_by_run WHERE earlier.run_id = outbox.run_id
       AND earlier.target = outbox.target AND earlier.state = 'pending' AND earlier.rowid < outbox.rowid)
     ORDER BY next_at, rowid LIMIT 1`,
    file,
    name,
    target,
    Date.now(),
  );
  if (!parcel) return undefined;
  database.transaction(() =>
    database.run('UPDATE outbox SET attempts = attempts + 1 WHERE id = ?', parcel.delivery_id),
  );
  return { ...parcel, attempts: parcel.attempts + 1 };
}

/** With no `error` it has arrived. With no `nextAt` it is not tried again. */
export function recordAttempt(
  database: Database,
  id: string,
  { error, nextAt }: { error?: string; nextAt?: number },
): void {
  const failed = nextAt === undefined ? 'failed' : 'pending';
  const sql = 'UPDATE outbox SET state = ?, error = ?, next_at = ? WHERE id = ?';
  database.transaction(() =>
    database.run(sql, error === undefined ? 'delivered' : failed, error ?? null, nextAt ?? 0, id),
  );
}

/** A restart may have mended what was wrong, so all are due at once. `known` holds each `<trigger> <target>` of the file. */
export function reopenOutbox(database: Database, file: string, known: string[]): void {
  database.transaction(() => {
    database.run(`UPDATE outbox SET next_at = 0 WHERE file = ? AND state = 'pending' AND next_at > 0`, file);
    database.run(
      `UPDATE outbox SET state = 'failed', error = 'The trigger file no longer has this target.'
       WHERE file = ? AND state = 'pending' AND name || ' ' || target NOT IN (SELECT value FROM json_each(?))`,
      file,
      JSON.stringify(known),
    );
  });
}

/** Oldest first. Without `all`, only those that have not arrived. */
export function listDeliveries(
  database: Database,
  { all = false, file }: { all?: boolean; file?: string },
): Delivery[] {
  return database
    .all<Delivery>(
      `SELECT ${COLUMNS} FROM outbox ${all ? 'WHERE' : `INDEXED BY outbox_undelivered WHERE state != 'delivered' AND`} (?1 IS NULL OR file = ?1) ORDER BY rowid`,
      file ?? null,
    )
    .map((delivery) => ({ ...delivery, error: delivery.error ?? undefined }));
}

export function countFailing(database: Database, file: string): number {
  const sql = `SELECT count(*) AS count FROM outbox WHERE state != 'delivered' AND file = ? AND error IS NOT NULL`;
  return database.all<{ count: number }>(sql, file)[0]?.count ?? 0;
}

/** The server that has their trigger sends them. Gives how many there were. */
export function sendAgain(database: Database, ids: string[], file?: string): number {
  // One attempt stays on record: a file is searched for the line before it is added again.
  const sql = `UPDATE outbox SET state = 'pending', attempts = min(attempts, 1), next_at = 0
    WHERE id IN (SELECT value FROM json_each(?1)) AND (?2 IS NULL OR file = ?2)`;
  return database.transaction(() => database.run(sql, JSON.stringify(ids), file ?? null)).changes;
}
