import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { MusterError, messageOf, systemCodeOf } from '../core/errors.ts';
import type { Environment } from '../core/variables.ts';
import { forgetGroup, signalGroup, USES_GROUPS, watchGroup } from './process-group.ts';

export interface ProcessOptions {
  cwd: string;
  /** All that the child sees. `childEnvironment` makes one. */
  env: Record<string, string>;
  stdin?: 'pipe';
  /** Passes the arguments to a Windows program as they are, which its shell needs. */
  verbatim?: boolean;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface StartedProcess {
  child: ChildProcess;
  /** Resolves when the process and all that it started have ended, and its output has been read. */
  exited: Promise<Exit>;
  /** Closes its input, then asks it to end, then ends it. */
  stop(): Promise<void>;
}

/** Two of these fit in the time that an interrupted command has to tidy up. */
const STOP_STEP_MS = 250;
/** A process that left its group can hold the pipes open for ever. */
const DRAIN_MS = 250;
const BASE_VARIABLES = new Set(
  [
    'PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL LC_CTYPE TZ TMPDIR',
    'APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES',
    'SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR',
  ].flatMap((names) => names.split(' ')),
);

/** The declared variables, and the few that any program needs to start. */
export function childEnvironment(
  env: Environment,
  declared: Record<string, string> = {},
): Record<string, string> {
  const base = Object.entries(env).flatMap(([name, value]) =>
    value !== undefined && BASE_VARIABLES.has(name.toUpperCase()) ? [[name, value] as const] : [],
  );
  return { ...Object.fromEntries(base), ...declared };
}

export function describeExit({ code, signal }: Exit): string {
  return code === null ? `was ended by ${signal}` : `exited with code ${code}`;
}

function within(milliseconds: number, event: Promise<unknown>): Promise<boolean> {
  return Promise.race([event.then(() => true), sleep(milliseconds, false, { ref: false })]);
}

function cannotStart(command: string, error: unknown): MusterError {
  const reasons: Record<string, string> = {
    ENOENT: 'there is no such program',
    EACCES: 'it is not executable',
    E2BIG: 'its arguments are too long',
  };
  const reason = reasons[systemCodeOf(error) ?? ''] ?? messageOf(error);
  return new MusterError('tool_failed', `Could not start ${command}: ${reason}.`, { cause: error });
}

/** Starts a program with no shell, such that neither it nor its children can outlive this process. */
export async function startProcess(
  command: string,
  args: string[],
  options: ProcessOptions,
): Promise<StartedProcess> {
  const { cwd, env, stdin = 'ignore', verbatim } = options;
  let child: ChildProcess;
  try {
    child = spawn(command, args, {
      cwd,
      env,
      stdio: [stdin, 'pipe', 'pipe'],
      detached: USES_GROUPS,
      windowsHide: true,
      windowsVerbatimArguments: verbatim,
    });
    if (child.pid === undefined) await once(child, 'spawn');
  } catch (error) {
    throw cannotStart(command, error);
  }
  const { pid } = child;
  if (pid === undefined) throw cannotStart(command, 'it has no process id');
  watchGroup(pid);
  // A write to a process that has ended is reported to its own callback.
  child.stdin?.on('error', () => {});

  const closed = new Promise((resolve) => child.once('close', resolve));
  const ended = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code, signal }));
    // On Windows, a missing program is reported in place of the exit of the shell that looked for it.
    child.on('error', () => resolve({ code: 1, signal: null }));
  });
  const exited = ended.then(async (exit) => {
    // Windows has no group to signal, and may already have given the id to another process.
    if (USES_GROUPS) signalGroup(pid, 'SIGKILL');
    forgetGroup(pid);
    await within(DRAIN_MS, closed);
    for (const stream of child.stdio) stream?.destroy();
    return exit;
  });

  return {
    child,
    exited,
    async stop() {
      child.stdin?.end();
      if (!(await within(child.stdin ? STOP_STEP_MS : 0, ended))) signalGroup(pid, 'SIGTERM');
      if (!(await within(STOP_STEP_MS, ended))) signalGroup(pid, 'SIGKILL');
      await exited;
    },
  };
}
