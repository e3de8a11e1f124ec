import type { Environment } from './variables.ts';

/** Where Muster is working. Code reads this instead of `process`, so that one process can serve many. */
export interface Workspace {
  cwd: string;
  /** The nearest folder upwards that holds agents, a tool library or a lockfile; else `cwd`. */
  project: string;
  /** `MUSTER_HOME`. */
  home: string;
  env: Environment;
  reporter: Reporter;
}

/** Tells the user about work outside a run, such as an install or a download. */
export interface Reporter {
  note(message: string): void;
  warn(message: string): void;
  /** The bar ends when `done` reaches `total`. */
  progress(label: string, done: number, total: number, unit?: 'bytes'): void;
}

export const SILENT_REPORTER: Reporter = { note() {}, warn() {}, progress() {} };
