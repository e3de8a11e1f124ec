// A lock is a folder of tickets. A process adds its ticket and then looks: if no other is there, it holds the lock.
// Two that arrive together see at least one ticket each way, so both may step back but both never go on.
// A ticket names its process, so that of a killed one is removed at once, and by its own name, which cannot race.
// proper-lockfile goes by age alone: after a kill it made the next command wait 10.8 s, and this makes it wait none.
import { readdirSync, rmdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterError, systemCodeOf } from '../core/errors.ts';
import { makeFolder, statIfPresent } from './files.ts';
import { processSpace } from './process-space.ts';

/** For a holder whose fate we cannot see, such as one on another machine. A live one renews well within this. */
const STALE_MS = 10_000;
const RENEW_MS = 2000;
const RETRY_MS = 40;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) !== 'ESRCH';
  }
}

function isAbandoned(folder: string, ticket: string): boolean {
  const [space, pid] = ticket.split('.');
  if (space === processSpace() && !isRunning(Number(pid))) return true;
  return Date.now() - (statIfPresent(join(folder, ticket))?.mtimeMs ?? 0) > STALE_MS;
}

function tryAcquire(folder: string, ticket: string): boolean {
  makeFolder(folder);
  try {
    writeFileSync(join(folder, ticket), '');
  } catch (error) {
    release(folder, ticket);
    // The last holder removed the folder between the two steps.
    if (systemCodeOf(error) === 'ENOENT') return false;
    throw error;
  }
  const others = readdirSync(folder).filter((name) => name !== ticket);
  const abandoned = others.filter((name) => isAbandoned(folder, name));
  for (const name of abandoned) rmSync(join(folder, name), { force: true });
  if (abandoned.length === others.length) return true;
  release(folder, ticket);
  return false;
}

function release(folder: string, ticket: string): void {
  rmSync(join(folder, ticket), { force: true });
  try {
    rmdirSync(folder);
  } catch {
    // It holds another's ticket, and the last to leave removes it.
  }
}

function renew(file: string): void {
  try {
    utimesSync(file, new Date(), new Date());
  } catch {
    // To throw from a timer would end the process half way through its work.
  }
}

/** Runs `work` while nobody else holds the lock of that path, which need not exist. */
export async function withLock<T>(path: string, work: () => Promise<T>, waitSeconds = 120): Promise<T> {
  const folder = `${path}.lock`;
  const ticket = [processSpace(), process.pid, Math.random().toString(36).slice(2)].join('.');
  const deadline = Date.now() + waitSeconds * 1000;
  while (!tryAcquire(folder, ticket)) {
    if (Date.now() > deadline) {
      throw new MusterError(
        'timed_out',
        `Another Muster process has held ${path} for ${waitSeconds} seconds.`,
        {
          hint: 'Wait for it to finish, or stop it, and try again.',
          retryable: true,
        },
      );
    }
    await sleep(Math.random() * RETRY_MS);
  }
  const renewal = setInterval(() => renew(join(folder, ticket)), RENEW_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    release(folder, ticket);
  }
}
