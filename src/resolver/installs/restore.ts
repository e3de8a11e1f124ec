import { dirname } from 'node:path';
import { gt, valid } from 'semver';
import { readAgentFile } from '../../config/agent-file.ts';
import { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isReservedName } from '../names/bundled.ts';
import { isFile } from '../folders.ts';
import { lockfileOf, readLockfile, readPins, type Pins } from './lockfile.ts';
import { outsideReferences } from '../packages/outside-references.ts';
import { findProjectAgent, listProjectAgents } from '../names/project-agents.ts';
import { isPath } from '../names/reference.ts';
import { withListings } from '../registries/listing.ts';
import { projectDefault, resolveAgent } from '../names/resolve.ts';
import { installOne, restorePin, type InstallResult } from './install.ts';
import { findInstall } from './installed.ts';
import { settle } from './settle.ts';
import { withStaging } from './staging.ts';

export interface RestoreOptions {
  /** Fails where it would change the lockfile, and pins nothing new. */
  frozen?: boolean;
  /** First mends a lockfile that has merge markers or broken lines. */
  repair?: boolean;
  force?: boolean;
  signal?: AbortSignal;
}

/** The names that the project's own agents use, and that only a registry can answer. */
async function namesInUse(workspace: Workspace): Promise<string[]> {
  const files = new Set(
    [projectDefault(workspace) ?? [], listProjectAgents(workspace).map(({ path }) => path)].flat(),
  );
  const names = new Set<string>();
  for (const file of files) {
    const { config } = await readAgentFile(file);
    for (const reference of config ? outsideReferences(config) : []) {
      if (!isPath(reference)) {
        names.add(reference);
        continue;
      }
      // A missing file is that agent's own problem, which `validate` reports.
      const found = await resolveAgent(workspace, reference, {
        from: dirname(file),
        autoInstall: false,
      }).catch(() => {});
      if (found) files.add(found.path);
    }
  }
  return [...names].filter((name) => {
    const install = findInstall(workspace, name);
    return (
      !isReservedName(name) && !findProjectAgent(workspace, name) && (!install || install.record?.origin)
    );
  });
}

/** One pin for each name: the later version, and of equal versions the first. */
export function reconcile(entries: ReturnType<typeof readLockfile>['entries']): Pins {
  const pins: Pins = new Map();
  for (const [name, pin] of entries) {
    const earlier = pins.get(name)?.version;
    if (!valid(earlier) || (earlier && valid(pin.version) && gt(pin.version, earlier))) pins.set(name, pin);
  }
  return pins;
}

async function repairLockfile(workspace: Workspace): Promise<void> {
  await withStaging(workspace, 'repair muster.lock', async (staging) => {
    const { entries, problems } = readLockfile(workspace);
    if (problems.length === 0) return;
    staging.setPins(reconcile(entries));
    for (const { line, excerpt } of problems.filter(({ kind }) => kind === 'unreadable')) {
      workspace.reporter.warn(`Dropped line ${line} of muster.lock: ${excerpt.trim()}`);
    }
    workspace.reporter.note('Repaired muster.lock.');
  });
}

function outdated(message: string): MusterError {
  return new MusterError('lockfile_outdated', message, {
    hint: 'Run `muster install` without --frozen, and commit muster.lock.',
  });
}

/** Installs what the lockfile pins, and pins what the project's agents name and it lacks. */
export async function restoreProject(
  workspace: Workspace,
  options: RestoreOptions = {},
): Promise<InstallResult[]> {
  const { frozen, force, signal } = options;
  await settle(workspace);
  if (options.repair) await repairLockfile(workspace);
  const pins = readPins(workspace);
  const unpinned = (await namesInUse(workspace)).filter((name) => !pins.has(name));
  if (frozen && !isFile(lockfileOf(workspace))) throw outdated(`There is no ${lockfileOf(workspace)}.`);
  if (frozen && unpinned.length > 0) throw outdated(`muster.lock does not pin ${unpinned.join(', ')}.`);

  return withListings(workspace, signal, async (open) => {
    const results: InstallResult[] = [];
    for (const [name, pin] of pins) {
      signal?.throwIfAborted();
      if (isReservedName(name))
        workspace.reporter.warn(`muster.lock pins '${name}', which now means the bundled agent.`);
      else results.push(await restorePin(workspace, open, name, pin, force));
    }
    for (const name of unpinned) {
      // One that was installed on first use is pinned as it is.
      const version = findInstall(workspace, name)?.record?.version;
      results.push(await installOne(workspace, open, version ? `${name}@${version}` : name, { signal }));
    }
    return results;
  });
}
