import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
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

/** Other tools keep a project's agents in `agents/` under these. */
const OTHER_TOOLS_FOLDERS = ['.claude', '.github'];

function isProject(folder: string): boolean {
  if (OTHER_TOOLS_FOLDERS.includes(basename(folder))) return false;
  const stat = (name: string): ReturnType<typeof statSync> => {
    try {
      return statSync(join(folder, name), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  };
  if (stat('agents')?.isDirectory() || stat('tool_library.yaml') || stat('muster.lock')) return true;
  // `~/.claude/agents` holds a user's own agents, and must not make all that they own one project.
  return (
    folder !== homedir() && OTHER_TOOLS_FOLDERS.some((name) => stat(join(name, 'agents'))?.isDirectory())
  );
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
