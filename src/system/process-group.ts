// Each child leads a process group, so that one signal also reaches what a wrapper script has started.
import { spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';

export const USES_GROUPS: boolean = process.platform !== 'win32';

/** Remembers the last line that it read, and ends those groups when its input closes. */
const WATCHDOG = 'while read -r line; do live=$line; done; for id in $live; do kill -s KILL -- "-$id"; done';

const live = new Set<number>();
let watchdog: Socket | undefined;

export function signalGroup(pid: number, signal: 'SIGTERM' | 'SIGKILL'): void {
  try {
    if (USES_GROUPS) process.kill(-pid, signal);
    else spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
  } catch {
    // The group has already ended.
  }
}

function killAll(): void {
  for (const pid of live) {
    signalGroup(pid, 'SIGKILL');
    forgetGroup(pid);
  }
}

/** No exit handler runs when this process is killed, or embedded in one that does not handle Ctrl-C. */
function startWatchdog(): Socket {
  const shell = spawn('/bin/sh', ['-c', WATCHDOG], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    cwd: '/',
    env: {},
  });
  const input = shell.stdin as Socket;
  // Where there is no shell, the exit handler still serves.
  shell.on('error', () => {}).unref();
  return input.on('error', () => {}).unref();
}

function tellWatchdog(): void {
  if (!USES_GROUPS) return;
  watchdog ??= startWatchdog();
  watchdog.write(`${[...live].join(' ')}\n`);
}

/** Makes sure that the group ends when this process does, however that comes about. */
export function watchGroup(pid: number): void {
  if (live.size === 0) process.on('exit', killAll);
  live.add(pid);
  tellWatchdog();
}

export function forgetGroup(pid: number): void {
  live.delete(pid);
  if (live.size === 0) process.off('exit', killAll);
  tellWatchdog();
}
