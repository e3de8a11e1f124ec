import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statIfPresent } from '../system/files.ts';
import { patiently, type Database } from './database.ts';
import { hasLiveOwner, type RunRow } from './queries.ts';

/** Runs under way wait while a batch is removed, so batches are small. */
const BATCH_SIZE = 500;
const PAGES_PER_BATCH = 2000;

/** A run goes only if it meets every condition given. */
export interface PruneOptions {
  /** Milliseconds since 1970. Runs last active before this go. */
  before?: number;
  /** This many of the newest stay. */
  keep?: number;
  dryRun?: boolean;
}

type Candidate = Pick<RunRow, 'number' | 'id' | 'owner' | 'seen_at' | 'follows'>;

/** A run stays while it is alive, waits for a person or is yet to be delivered, and so do its earlier turns. */
function choose(database: Database, { before = Infinity, keep = 0 }: PruneOptions): Candidate[] {
  const unfinished = database.all<{ run_id: string }>(
    `SELECT run_id FROM approvals WHERE state != 'closed' UNION SELECT run_id FROM arrivals WHERE is_due
     UNION SELECT run_id FROM outbox WHERE state = 'pending'`,
  );
  const needed = new Set<string | null>(unfinished.map(({ run_id }) => run_id));
  return database
    .all<Candidate>('SELECT number, id, owner, seen_at, follows FROM runs ORDER BY number DESC')
    .filter((row, position) => {
      const stays = position < keep || row.seen_at >= before || needed.has(row.id) || hasLiveOwner(row);
      if (stays) needed.add(row.follows);
      return !stays;
    });
}

function remove(database: Database, batch: Candidate[], uploads: Set<string>, folder: string): number {
  let removed = 0;
  for (const { number, id, seen_at } of batch) {
    // A run that was resumed since it was chosen has a later time.
    if (database.run('DELETE FROM runs WHERE number = ? AND seen_at = ?', number, seen_at).changes === 0)
      continue;
    for (const table of ['setups', 'results', 'journal'])
      database.run(`DELETE FROM ${table} WHERE run = ?`, number);
    for (const table of ['approvals', 'outbox']) database.run(`DELETE FROM ${table} WHERE run_id = ?`, id);
    database.run('UPDATE arrivals SET origin = NULL WHERE run_id = ?', id);
    if (uploads.has(id)) rmSync(join(folder, id), { recursive: true, force: true });
    removed++;
  }
  return removed;
}

/** Gives the number of runs removed. Their text is overwritten, and their space goes back to the disk. */
export async function pruneRuns(
  database: Database,
  uploadsFolder: string,
  options: PruneOptions,
): Promise<number> {
  const chosen = await patiently(() => choose(database, options));
  if (options.dryRun) return chosen.length;
  const write = async <T>(work: () => T): Promise<T> => {
    await new Promise((resolve) => setTimeout(resolve, 5));
    return patiently(() => database.transaction(work));
  };

  database.exec('PRAGMA secure_delete = ON');
  const uploads = new Set(statIfPresent(uploadsFolder) ? readdirSync(uploadsFolder) : []);
  let removed = 0;
  for (let start = 0; start < chosen.length; start += BATCH_SIZE) {
    removed += await write(() =>
      remove(database, chosen.slice(start, start + BATCH_SIZE), uploads, uploadsFolder),
    );
  }
  await write(() => database.run('DELETE FROM plans WHERE hash NOT IN (SELECT plan_hash FROM runs)'));
  // Until the index is merged, it still holds the letters of the runs that have gone.
  if (removed > 0) await write(() => database.run(`INSERT INTO search (search) VALUES ('optimize')`));
  const [free] = database.all<{ freelist_count: number }>('PRAGMA freelist_count');
  for (let left = free?.freelist_count ?? 0; left > 0; left -= PAGES_PER_BATCH) {
    await write(() => database.all(`PRAGMA incremental_vacuum(${PAGES_PER_BATCH})`));
  }
  database.all('PRAGMA wal_checkpoint(TRUNCATE)');
  return removed;
}
