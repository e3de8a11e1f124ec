// A registry's files, wherever they are. Nothing above this knows of folders, HTTP or git.
import { MusterError } from '../../core/errors.ts';
import type { Registry } from './added.ts';

export interface Source {
  /** Set when the address names the index itself, and not its folder. */
  index?: string;
  /** `undefined` when there is no such file. */
  read(path: string, maxBytes: number): Promise<Buffer | undefined>;
  /** Where a path lies on this machine, if it is there. Absent over HTTP, which cannot list a folder. */
  locate?(path: string): string | undefined;
  close?(): Promise<void>;
}

export function unreachable(registry: Registry, cause: string, hint?: string): MusterError {
  return new MusterError('registry_unreachable', `Could not read the registry '${registry.name}': ${cause}`, {
    hint: hint ?? `Check ${registry.address} and your connection. Installed agents run without it.`,
    retryable: true,
  });
}
