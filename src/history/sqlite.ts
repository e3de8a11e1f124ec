// libsql's native module, without the package's JavaScript wrapper. To tell glibc from musl, the wrapper
// has Node write a whole diagnostic report, which takes ten times as long as loading SQLite, and every
// run would pay for it. These functions are not public, so package.json pins the version.
import { createRequire } from 'node:module';

/** The module aborts the process on a boolean or a Buffer, and cuts text at a NUL, which JSON text never holds. */
export type Value = string | number | null;

export interface Changes {
  changes: number;
  lastInsertRowid: number;
}

/** A connection, a statement or a cursor. */
export type Handle = object;

export interface Sqlite {
  databaseOpen(file: string, token: '', cipher: 'aes256cbc', key: '', busyMs: number, remoteKey: ''): Handle;
  databaseInTransaction(connection: Handle): boolean;
  databaseExecSync(this: Handle, sql: string): void;
  databasePrepareSync(this: Handle, sql: string): Handle;
  databaseClose(this: Handle): void;
  statementRun(this: Handle, values: Value[]): Changes;
  statementRowsSync(this: Handle, values: Value[]): Handle;
  /** Fills as much of the page as there are rows left. */
  rowsNext(this: Handle, page: unknown[]): void;
}

const FLAVOURS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: process.arch === 'arm' ? ['-gnueabihf', '-musleabihf'] : ['-gnu', '-musl'],
  win32: ['-msvc'],
};

export function loadSqlite(): Sqlite {
  const fromLibsql = createRequire(createRequire(import.meta.url).resolve('libsql'));
  const build = `${process.platform}-${process.arch}`;
  let cause: unknown;
  for (const flavour of FLAVOURS[process.platform] ?? ['']) {
    try {
      return fromLibsql(`@libsql/${build}${flavour}`) as Sqlite;
    } catch (error) {
      cause ??= error;
    }
  }
  throw new Error(`libsql's build for ${build} is not installed, or does not load`, { cause });
}
