import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.ts';
import type { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { decodeText, looksBinary } from '../../system/text-file.ts';
import { isFile } from '../folders.ts';
import { mainFileOf } from '../main-file.ts';
import { agentCorrupted } from '../not-found.ts';
import { hasDamagedRecord, installAround, RECORD, type Install } from './installed.ts';

export function mainOf({ folder, record }: Install): string {
  return (record ? join(folder, record.main) : mainFileOf(folder)) ?? join(folder, 'agent.yaml');
}

/** Damage that shows without a parser. */
export function damageOf(install: Install): string | undefined {
  if (hasDamagedRecord(install)) return `${join(install.folder, RECORD)} cannot be read.`;
  const main = mainOf(install);
  if (!isFile(main)) return `${main} is missing.`;
  const bytes = readFileSync(main);
  return looksBinary(bytes) || !decodeText(bytes).trim() ? `${main} holds no text.` : undefined;
}

/** For a file that does not load: the error with the remedy, when an install can bring the file back. */
export function corruptedInstall(
  workspace: Workspace,
  file: string,
  diagnostics?: Diagnostic[],
): MusterError | undefined {
  const install = installAround(workspace, file);
  return install?.record && agentCorrupted(install.name, `Mend ${file}, or:`, diagnostics);
}
