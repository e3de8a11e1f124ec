// A program of its own, because SQLite blocks while it works and only ending the process can stop a query.
import { pathToFileURL } from 'node:url';
import Database from 'libsql';
import { messageOf } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { MAX_CELL_LENGTH, type Rows } from './database.ts';

const MAX_HEAP_BYTES = 512 * 1024 ** 2;

function open(path: string, mode: 'ro' | 'rw'): Database.Database {
  // The driver ignores its own `readonly` option, so the mode is given in the address.
  const database = new Database(`${pathToFileURL(path).href}?mode=${mode}`);
  database.exec(`PRAGMA busy_timeout = 5000; PRAGMA hard_heap_limit = ${MAX_HEAP_BYTES}`);
  return database;
}

function cellText(value: unknown): string | null {
  if (value === null) return null;
  if (typeof value === 'object') return `<${(value as ArrayBuffer).byteLength} bytes>`;
  return clip(String(value as string | number | bigint), MAX_CELL_LENGTH);
}

/**
 * A read-only connection still allows ATTACH, PRAGMA and VACUUM INTO. As a sub-query, the text can
 * only be a SELECT; if it closes the bracket itself, the statement that runs is still a SELECT.
 */
function select(path: string, sql: string, limit: number): Rows {
  const statement = open(path, 'ro').prepare(`SELECT * FROM (\n${sql}\n)`).raw(true).safeIntegers(true);
  const rows: Rows['rows'] = [];
  for (const row of statement.iterate() as Iterable<unknown[]>) {
    if (rows.push(row.map(cellText)) === limit) break;
  }
  return { columns: statement.columns().map(({ name }) => name), rows };
}

function change(path: string, sql: string): number {
  const database = open(path, 'rw');
  database.exec('PRAGMA foreign_keys = ON; BEGIN IMMEDIATE');
  try {
    database.exec(sql);
    const [changed] = database.prepare('SELECT total_changes()').raw(true).get() as [number];
    if (database.inTransaction) database.exec('COMMIT');
    return changed;
  } finally {
    if (database.inTransaction) database.exec('ROLLBACK');
  }
}

const [path = '', sql = '', limit] = process.argv.slice(2);
try {
  process.stdout.write(JSON.stringify(limit ? select(path, sql, Number(limit)) : change(path, sql)));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
