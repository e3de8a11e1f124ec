// Tells a run that is under way from one whose process died.
import { readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { systemCodeOf } from '../core/errors.ts';
import { processSpace } from '../system/process-space.ts';

export const HEARTBEAT_MS = 5000;
/** For an owner that we cannot look at, such as one in another container. */
const SILENT_MS = 6 * HEARTBEAT_MS;

interface Owner {
  space: string;
  pid: number;
  /** Tells the process from a later one with the same id. Linux only. */
  birth?: string;
}

/** Nothing for a zombie, which is dead though it still takes signals. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : fields[18];
  } catch {
    return undefined;
  }
}

let self: Owner | undefined;

function thisProcess(): Owner {
  self ??= { space: processSpace(), pid: process.pid, birth: birthOf(process.pid) };
  return self;
}

export function currentOwner(): string {
  return JSON.stringify(thisProcess());
}

/** A process that is merely stopped or asleep is alive, so its heartbeat counts only where nothing better is known. */
export function isAlive(owner: string, seenAt: number): boolean {
  const { space, pid, birth } = JSON.parse(owner) as Owner;
  const silence = Date.now() - seenAt;
  if (space !== thisProcess().space) return silence < SILENT_MS;
  if (birth !== undefined) return birthOf(pid) === birth;
  if (silence > uptime() * 1000) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) !== 'ESRCH' && silence < SILENT_MS;
  }
}
