import type { Entry } from '../replay/entries.ts';
import { MusterError, type ErrorCode } from '../core/errors.ts';
import type { RunResult } from '../core/events.ts';
import type { Message } from '../core/message.ts';
import type { Plan } from '../core/plan.ts';
import type { Database } from './database.ts';
import { isAlive } from './owner.ts';
import type { RunSetup, RunStatus, RunSummary, StoredRun, Turn } from './records.ts';

export interface RunRow {
  number: number;
  id: string;
  agent: string;
  status: RunStatus;
  started_at: number;
  /** The last sign of life, which for a run that has ended is its end. */
  seen_at: number;
  owner: string | null;
  preview: string;
  input_tokens: number | null;
  output_tokens: number | null;
  error_code: ErrorCode | null;
  plan_hash: string;
  follows: string | null;
}

export function runNotFound(id: string): MusterError {
  return new MusterError('run_not_found', `There is no run ${id}.`, {
    hint: 'List them with `muster runs`.',
  });
}

export function statusOf({
  status,
  owner,
  seen_at,
}: Pick<RunRow, 'status' | 'owner' | 'seen_at'>): RunStatus {
  return owner !== null && !isAlive(owner, seen_at) ? 'interrupted' : status;
}

export function hasLiveOwner({ owner, seen_at }: Pick<RunRow, 'owner' | 'seen_at'>): boolean {
  return owner !== null && isAlive(owner, seen_at);
}

export function summaryOf(row: RunRow): RunSummary {
  const { input_tokens, output_tokens } = row;
  return {
    run_id: row.id,
    agent: row.agent,
    status: statusOf(row),
    started_at: new Date(row.started_at).toISOString(),
    ended_at: row.status !== 'running' ? new Date(row.seen_at).toISOString() : undefined,
    input_preview: row.preview,
    usage: input_tokens === null || output_tokens === null ? undefined : { input_tokens, output_tokens },
    error_code: row.error_code ?? undefined,
    plan_hash: row.plan_hash,
    follows: row.follows ?? undefined,
  };
}

export function findRow(database: Database, id: string): RunRow | undefined {
  return database.all<RunRow>('SELECT * FROM runs WHERE id = ?', id)[0];
}

export function rowOf(database: Database, id: string): RunRow {
  const row = findRow(database, id);
  if (!row) throw runNotFound(id);
  return row;
}

/** At most two, which is enough to know that a prefix is ambiguous. */
export function idsStartingWith(database: Database, prefix: string): string[] {
  return database
    .all<{ id: string }>('SELECT id FROM runs WHERE id >= ? ORDER BY id LIMIT 2', prefix)
    .flatMap(({ id }) => (id.startsWith(prefix) ? id : []));
}

export function readRun(database: Database, id: string): StoredRun | undefined {
  const [row] = database.all<RunRow & { setup: string; result: string | null }>(
    `SELECT runs.*, setup, result FROM runs JOIN setups ON setups.run = number
     LEFT JOIN results ON results.run = number WHERE id = ?`,
    id,
  );
  if (!row) return undefined;
  // A run that a caller follows has no result yet while it waits.
  const result =
    row.result === null || row.status === 'running' ? undefined : (JSON.parse(row.result) as RunResult);
  return { ...summaryOf(row), setup: JSON.parse(row.setup) as RunSetup, result };
}

export function readPlan(database: Database, id: string): Plan {
  const sql = 'SELECT plan FROM runs JOIN plans ON hash = plan_hash WHERE id = ?';
  const [row] = database.all<{ plan: string }>(sql, id);
  if (!row) throw runNotFound(id);
  return JSON.parse(row.plan) as Plan;
}

export function readEntries(database: Database, id: string): Entry[] {
  const { number } = rowOf(database, id);
  return database
    .all<{ entries: string }>('SELECT entries FROM journal WHERE run = ? ORDER BY first', number)
    .flatMap(({ entries }) => JSON.parse(entries) as Entry[]);
}

/** The conversation as that run left it. Each turn stores only its own part, so this walks back to the first. */
export function readConversation(database: Database, id: string): Message[] {
  const rows = database.all<{ history: string | null; turn: string | null }>(
    `WITH RECURSIVE chain (number, follows) AS (
       SELECT number, follows FROM runs WHERE id = ?
       UNION SELECT runs.number, runs.follows FROM runs JOIN chain ON runs.id = chain.follows
     )
     SELECT setup -> '$.history' AS history, turn FROM chain JOIN setups ON setups.run = number
     LEFT JOIN results ON results.run = number ORDER BY number`,
    id,
  );
  if (rows.length === 0) throw runNotFound(id);
  let messages: Message[] = [];
  for (const { history, turn } of rows) {
    if (history !== null) messages = JSON.parse(history) as Message[];
    if (turn === null) continue;
    const { kept, added } = JSON.parse(turn) as Turn;
    messages = [...messages.slice(0, kept), ...added];
  }
  return messages;
}
