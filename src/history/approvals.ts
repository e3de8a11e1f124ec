// Calls that wait for a person. They are rows and nothing else, so a run that waits costs no memory.
import type { ApprovalRequest, Decision } from '../core/approval.ts';
import { MusterError } from '../core/errors.ts';
import type { Span, WaitingCall } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { Database } from './database.ts';
import { findRow, hasLiveOwner } from './queries.ts';
import type { StoredApproval } from './records.ts';

/** A call that ended an attempt, since nobody was there to decide on it. */
export interface Wait extends ApprovalRequest {
  inDoubt: boolean;
}

interface Row {
  run_id: string;
  position: number;
  span: Span;
  agent: string;
  tool: string;
  arguments: string;
  in_doubt: number;
  state: StoredApproval['state'];
  asked_at: number;
  answered_at: number | null;
  decision: string | null;
}

export type Stringify = (value: unknown) => string;

function approvalOf(row: Row): StoredApproval {
  const { run_id, position, span, agent, tool, state, asked_at, answered_at, decision } = row;
  const call: WaitingCall = {
    approval_id: `${run_id}.${position}`,
    run_id,
    agent,
    tool,
    arguments: JSON.parse(row.arguments) as JsonObject,
    asked_at: new Date(asked_at).toISOString(),
    ...(row.in_doubt === 1 && { in_doubt: true }),
  };
  const answer =
    decision === null ? undefined : { at: answered_at ?? 0, decision: JSON.parse(decision) as Decision };
  return { call, position, span, state, answer };
}

/** All that a run has ever asked, in order. */
export function approvalsOf(database: Database, runId: string): StoredApproval[] {
  return database
    .all<Row>('SELECT * FROM approvals WHERE run_id = ? ORDER BY position', runId)
    .map(approvalOf);
}

const IN_STATE = `FROM approvals JOIN runs ON id = run_id WHERE state != 'closed' AND state = ?1
  AND (?2 IS NULL OR runs.agent IN (SELECT value FROM json_each(?2)))`;

export function countOpenApprovals(database: Database, agents?: string[]): number {
  const sql = `SELECT count(*) AS count ${IN_STATE}`;
  return database.all<{ count: number }>(sql, 'open', agents ? JSON.stringify(agents) : null)[0]?.count ?? 0;
}

/** Oldest first. `agents` are those that the runs were started on. */
export function listApprovals(
  database: Database,
  state: 'open' | 'answered',
  agents?: string[],
  limit = -1,
): WaitingCall[] {
  return database
    .all<Row>(
      `SELECT approvals.* ${IN_STATE} ORDER BY asked_at, position LIMIT ?3`,
      state,
      agents ? JSON.stringify(agents) : null,
      limit,
    )
    .map((row) => approvalOf(row).call);
}

/** The approval that covers this very call: in the same place of the run, with the same arguments. */
export function approvalFor(
  approvals: StoredApproval[],
  wait: Omit<Wait, 'agent'>,
  stringify: Stringify,
): StoredApproval | undefined {
  return approvals.find(
    ({ state, span, call }) =>
      state !== 'closed' &&
      span === wait.span &&
      call.tool === wait.tool &&
      (call.in_doubt ?? false) === wait.inDoubt &&
      JSON.stringify(call.arguments) === stringify(wait.args),
  );
}

export function closeApproval(database: Database, { call, position }: StoredApproval): void {
  database.run(
    `UPDATE approvals SET state = 'closed' WHERE run_id = ? AND position = ?`,
    call.run_id,
    position,
  );
}

/** Within the transaction that ends an attempt. A call that waited before keeps its id, and any answer that has come. */
export function storeWaits(
  database: Database,
  runId: string,
  waits: Wait[],
  stringify: Stringify,
): WaitingCall[] {
  const earlier = approvalsOf(database, runId);
  const kept = waits.map((wait) => approvalFor(earlier, wait, stringify));
  for (const approval of earlier) if (!kept.includes(approval)) closeApproval(database, approval);
  for (const [index, { span, agent, tool, args, inDoubt }] of waits.filter((_, at) => !kept[at]).entries()) {
    database.run(
      `INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, 'open', ?, NULL, NULL)`,
      runId,
      earlier.length + index + 1,
      span,
      agent,
      tool,
      stringify(args),
      Number(inDoubt),
      Date.now(),
    );
  }
  return approvalsOf(database, runId).flatMap(({ state, call }) => (state === 'closed' ? [] : call));
}

/** Within a transaction, for answers that a run failed before it could act on. They can then be given again. */
export function reopenApprovals(database: Database, runId: string): void {
  database.run(
    `UPDATE approvals SET state = 'open', answered_at = NULL, decision = NULL WHERE run_id = ? AND state = 'answered'`,
    runId,
  );
}

/** Of two answers at once, only the first is stored. Gives whether this one was. */
export function storeDecision(
  database: Database,
  { call, position }: StoredApproval,
  decision: Decision,
): boolean {
  const { changes } = database.durably(() =>
    database.run(
      `UPDATE approvals SET state = 'answered', answered_at = ?, decision = ? WHERE run_id = ? AND position = ? AND state = 'open'`,
      Date.now(),
      JSON.stringify(decision),
      call.run_id,
      position,
    ),
  );
  return changes === 1;
}

/** Ends a run that waits, and gives whether there was one. */
export function cancelWaiting(database: Database, runId: string): boolean {
  return database.transaction(() => {
    const row = findRow(database, runId);
    if (!row || hasLiveOwner(row) || !approvalsOf(database, runId).some(({ state }) => state !== 'closed'))
      return false;
    const error = new MusterError('cancelled', 'Cancelled.');
    storeWaits(database, runId, [], JSON.stringify);
    database.run(
      `UPDATE runs SET status = 'cancelled', error_code = 'cancelled', owner = NULL, seen_at = ? WHERE id = ?`,
      Date.now(),
      runId,
    );
    database.run(
      `UPDATE results SET result = json_set(result, '$.status', 'cancelled', '$.error', json(?))
       WHERE run = (SELECT number FROM runs WHERE id = ?)`,
      JSON.stringify(error),
      runId,
    );
    return true;
  });
}
