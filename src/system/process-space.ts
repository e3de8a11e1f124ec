import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** Where a process id has its meaning: this machine, and on Linux this container. Safe in a file's name. */
export function processSpace(): string {
  let namespace = '';
  try {
    namespace = readlinkSync('/proc/self/ns/pid');
  } catch {
    // Other systems have one space for the whole machine.
  }
  return `${hostname()}${namespace}`.replace(/\W/g, '');
}
