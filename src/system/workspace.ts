import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Environment } from '../core/variables.ts';
import { SILENT_REPORTER, type Reporter, type Workspace } from '../core/workspace.ts';

export interface WorkspaceOptions {
  /** Default: the process's working folder. */
  cwd?: string;
  /** Default: the process's environment. */
  env?: Environment;
  /** Hears of installs and downloads. Default: silence. */
  reporter?: Reporter;
}

function isProject(folder: string): boolean {
  const stat = (name: string): ReturnType<typeof statSync> => {
    try {
      return statSync(join(folder, name), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  };
  return Boolean(stat('agents')?.isDirectory() || stat('tool_library.yaml') || stat('muster.lock'));
}

/** The nearest project at or above a folder. `MUSTER_HOME` has a project's layout, and is not one. */
export function findProject(start: string, home: string): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    if (folder !== home && isProject(folder)) return folder;
    if (dirname(folder) === folder) return undefined;
  }
}

export function openWorkspace(options: WorkspaceOptions = {}): Workspace {
  const cwd = resolve(options.cwd ?? '.');
  const env = options.env ?? process.env;
  const home = resolve(cwd, env.MUSTER_HOME || join(homedir(), '.muster'));
  return {
    cwd,
    env,
    home,
    project: findProject(cwd, home) ?? cwd,
    reporter: options.reporter ?? SILENT_REPORTER,
  };
}
