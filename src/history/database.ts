import { closeSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, MusterError, systemCodeOf } from '../core/errors.ts';
import { makeFolder, statIfPresent } from '../system/files.ts';
import { loadSqlite, type Changes, type Handle, type Sqlite, type Value } from './sqlite.ts';

const SCHEMA_VERSION = 1;

// `runs` holds only what a listing shows, so that it stays small however large the runs are.
// A row of `journal` is a JSON list of entries: all those that were waiting when it was written.
const SCHEMA = `
CREATE TABLE runs (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  agent TEXT NOT NULL,
  status TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  seen_at INTEGER NOT NULL,
  owner TEXT,
  preview TEXT NOT NULL,
  input_tokens INTEGER,
  output_tokens INTEGER,
  error_code TEXT,
  plan_hash TEXT NOT NULL,
  follows TEXT
);
CREATE INDEX runs_by_agent ON runs (agent, number);
CREATE TABLE plans (hash TEXT PRIMARY KEY, plan TEXT NOT NULL);
CREATE TABLE setups (run INTEGER PRIMARY KEY, setup TEXT NOT NULL);
CREATE TABLE results (run INTEGER PRIMARY KEY, result TEXT NOT NULL, turn TEXT NOT NULL);
CREATE TABLE journal (run INTEGER NOT NULL, first INTEGER NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (run, first));
PRAGMA user_version = ${SCHEMA_VERSION};`;

/** SQLite waits for a lock without yielding, so it waits only briefly, and `patiently` does the rest. */
const BLOCK_MS = 25;
const PATIENCE_MS = 5000;
const ROWS_PER_PAGE = 100;

export function historyFile(home: string): string {
  return join(home, 'history', 'runs.db');
}

/** Tries again while another process holds the lock. */
export async function patiently<T>(work: () => T): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!systemCodeOf(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, Math.random() * BLOCK_MS));
  }
}

export function unavailable(file: string, cause: unknown): MusterError {
  if (cause instanceof MusterError) return cause;
  return new MusterError(
    'history_unavailable',
    `The history in ${file} cannot be used: ${messageOf(cause)}.`,
    {
      hint: 'Check its permissions and the free space on its disk, or move its folder aside to start a new one.',
      cause,
    },
  );
}

/** SQLite gives its side files the mode of the main one. */
function createPrivately(file: string): void {
  makeFolder(dirname(file), 0o700);
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  }
}

export class Database {
  readonly #sqlite: Sqlite = loadSqlite();
  readonly #connection: Handle;
  #isOpen = true;
  readonly #statements = new Map<string, Handle>();

  constructor(file: string) {
    if (!statIfPresent(file)) createPrivately(file);
    this.#connection = this.#sqlite.databaseOpen(file, '', 'aes256cbc', '', BLOCK_MS, '');
    try {
      this.#prepareSchema(file);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #prepareSchema(file: string): void {
    const version = (): number =>
      this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
    const found = version();
    if (found > SCHEMA_VERSION) {
      throw new MusterError('history_unavailable', `The history in ${file} was written by a newer Muster.`, {
        hint: 'Update Muster, or set MUSTER_HOME to another folder.',
      });
    }
    // In WAL mode, NORMAL outlasts the death of the process and waits for no disk.
    this.exec('PRAGMA synchronous = NORMAL');
    if (found === SCHEMA_VERSION) return;
    this.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL');
    this.transaction(() => {
      // Another process may have come first.
      if (version() === 0) this.exec(SCHEMA);
    });
  }

  /** The native module panics on a closed connection. */
  #checkOpen(): void {
    if (!this.#isOpen) throw new Error('it was closed');
  }

  #statement(sql: string): Handle {
    this.#checkOpen();
    const statement =
      this.#statements.get(sql) ?? this.#sqlite.databasePrepareSync.call(this.#connection, sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  exec(sql: string): void {
    this.#checkOpen();
    this.#sqlite.databaseExecSync.call(this.#connection, sql);
  }

  /** Only within a transaction: a statement that meets a lock stays under way, and holds up every later one. */
  run(sql: string, ...values: Value[]): Changes {
    return this.#sqlite.statementRun.call(this.#statement(sql), values);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    const cursor = this.#sqlite.statementRowsSync.call(this.#statement(sql), values);
    const rows: Row[] = [];
    for (;;) {
      const page = Array.from<Row | undefined>({ length: ROWS_PER_PAGE });
      this.#sqlite.rowsNext.call(cursor, page);
      for (const row of page) {
        if (!row) return rows;
        rows.push(row);
      }
    }
  }

  transaction<T>(work: () => T): T {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.#sqlite.databaseInTransaction(this.#connection)) this.exec('ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.#isOpen = false;
    this.#statements.clear();
    this.#sqlite.databaseClose.call(this.#connection);
  }
}
