import { gt, lte, satisfies, valid } from 'semver';
import { isError, type Diagnostic } from '../../core/diagnostic.ts';
import { MusterError, toMusterError, type ErrorCode } from '../../core/errors.ts';
import { hideInDiff } from '../../core/secrets/redactor.ts';
import { compareText } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { bundledPackage } from '../packages/bundled-package.ts';
import { isReservedName } from '../names/bundled.ts';
import { readPins, type Pin } from './lockfile.ts';
import { agentCorrupted, notAmongInstalled } from '../names/not-found.ts';
import type { AgentPackage } from '../packages/package.ts';
import { registryOf } from '../registries/added.ts';
import { bestRelease, chooseRelease, fetchPackage, otherContent } from '../registries/fetch.ts';
import { withListings, type OpenListing } from '../registries/listing.ts';
import { damageOf, mainOf } from './health.ts';
import {
  agentsFolder,
  findInstall,
  findPinned,
  hasDamagedRecord,
  installAt,
  installedNames,
} from './installed.ts';
import { diffFiles, type Conflict } from './merge-files.ts';
import type { Side } from './merge-text.ts';
import { folderForPin, originOf, stagePin } from './pins.ts';
import { mergeConflict, placePackage, previewChange } from './place.ts';
import { settle } from './settle.ts';
import { withStaging } from './staging.ts';
import { isEdited } from './working-copy.ts';

export interface UpdateOptions {
  dryRun?: boolean;
  onConflict?: Side;
  /** The version that a dry run showed, so that none that has come out since takes its place. */
  to?: string;
  /** The same for its content, which a registry without hashes can change under one version. */
  hash?: string;
  /** Finds why the agent in a file cannot run. */
  check?: (file: string) => Promise<{ diagnostics: Diagnostic[] }>;
  signal?: AbortSignal;
}

export interface UpdateResult {
  name: string;
  /** `available` is `updated` in a dry run; `unchecked` means that its registry could not be read. */
  status: 'current' | 'available' | 'updated' | 'conflict' | 'unchecked' | 'failed';
  from?: string;
  to?: string;
  /** Of the content of `to`. */
  hash?: string;
  /** A later version that its range rules out. */
  latest?: string;
  /** From the files as they are, with the user's edits, to what they become. */
  diff?: string;
  conflicts?: Conflict[];
  error?: MusterError;
}

interface Subject {
  name: string;
  version: string;
  hash: string;
  range: string;
  pin?: Pin;
}

const COULD_NOT_CHECK = new Set<ErrorCode>(['registry_unreachable', 'missing_variable']);

/** Not a folder that the user made, or copied from an installed agent under another name. */
function isUpdatable(workspace: Workspace, name: string): boolean {
  const install = findInstall(workspace, name);
  return install !== undefined && (install.record?.name === name || hasDamagedRecord(install));
}

/** The agent as this project uses it. */
function subjectOf(workspace: Workspace, name: string, pin: Pin | undefined): Subject {
  const install = findPinned(workspace, name, pin?.hash);
  if (!install && !pin) throw notAmongInstalled(name, installedNames(workspace));
  const damage = install && damageOf(install);
  if (damage) throw agentCorrupted(name, damage);
  const known = pin ?? (isUpdatable(workspace, name) ? install?.record : undefined);
  if (known) return { name, version: known.version, hash: known.hash, range: known.range ?? '*', pin };
  throw new MusterError('usage', `'${name}' was not installed from a registry, so it has no updates.`, {
    hint: `Its files are in ${install?.folder}.`,
  });
}

async function findNewer(
  workspace: Workspace,
  open: OpenListing,
  subject: Subject,
  to: string | undefined,
): Promise<{ next?: AgentPackage; latest?: string }> {
  const { name, version, hash, range, pin } = subject;
  if (isReservedName(name)) return { next: bundledPackage(name) };
  const origin = originOf(workspace, pin, findInstall(workspace, name));
  if (!origin) return {};
  const listing = await open(registryOf(workspace, origin));
  if (to !== undefined && !(valid(to) && satisfies(to, range))) {
    throw new MusterError('usage', `'${to}' is not a version within ${range}, the range of '${name}'.`, {
      hint: `\`muster install ${name}@<version>\` installs any version.`,
    });
  }
  const release = chooseRelease(workspace, listing, name, to === undefined ? range : `=${to}`);
  const releases = listing.entry(name)?.releases() ?? [];
  if (releases.some((other) => other.version === version && other.hash && other.hash !== hash)) {
    throw otherContent(name, version, pin ? 'muster.lock' : 'the installed copy');
  }
  const newest = bestRelease(releases, '*')?.version;
  const latest = newest && gt(newest, version) && !satisfies(newest, range) ? newest : undefined;
  if (release.hash && lte(release.version, version)) return { latest };
  return { next: await fetchPackage(listing, name, release), latest };
}

/** The shared copy, when it is the one that this project uses. Otherwise it is another project's, and stays. */
function folderToUpdate(workspace: Workspace, { name, hash }: Subject, next: AgentPackage): string {
  const isShared = findInstall(workspace, name)?.record?.hash === hash;
  return isShared ? agentsFolder(workspace, name) : folderForPin(workspace, name, next.hash);
}

async function apply(
  workspace: Workspace,
  subject: Subject,
  next: AgentPackage,
  onConflict: Side | undefined,
): Promise<void> {
  const { name, hash, range, pin } = subject;
  await withStaging(workspace, `update '${name}'`, async (staging) => {
    const folder = folderToUpdate(workspace, subject, next);
    const used = findPinned(workspace, name, hash);
    if (used && used.folder !== folder && isEdited(used)) {
      workspace.reporter.warn(
        `Your edits to the pinned copy of ${name} are not merged. They stay in ${used.folder}.`,
      );
    }
    if (pin) stagePin(workspace, staging, next, range);
    const isThere = installAt(name, folder)?.record?.hash === next.hash;
    if (!isThere) await placePackage(staging, folder, next, { range, onConflict });
  });
}

/** Files that each merge cleanly may not fit together, as when the user's examples name a sub-agent that has gone. */
async function faultOfMerge(
  workspace: Workspace,
  name: string,
  check: UpdateOptions['check'],
): Promise<MusterError | undefined> {
  const install = findInstall(workspace, name);
  if (!check || !install?.record || !isEdited(install)) return undefined;
  const fault = (await check(mainOf(install))).diagnostics.find(isError);
  if (!fault) return undefined;
  return new MusterError(
    'merge_conflict',
    `With your edits, the new '${name}' cannot run. ${fault.message}`,
    {
      place: { file: fault.file, line: fault.line },
      hint: `${fault.hint ?? 'Fix that.'} Or undo the update: \`muster rollback ${name}\`.`,
    },
  );
}

async function updateOne(
  workspace: Workspace,
  open: OpenListing,
  subject: Subject,
  options: UpdateOptions,
): Promise<UpdateResult> {
  const { name, version: from, hash } = subject;
  const { next, latest } = await findNewer(workspace, open, subject, options.to);
  if (!next || next.hash === hash) return { name, status: 'current', from, latest };

  if ((options.to ?? next.version) !== next.version || (options.hash ?? next.hash) !== next.hash) {
    throw new MusterError(
      'integrity_failed',
      `'${name}' is no longer what was shown, so it was not updated.`,
      {
        hint: 'Check for updates again.',
      },
    );
  }

  const current = installAt(name, folderToUpdate(workspace, subject, next));
  const { before, files, conflicts } = previewChange(current, next, options);
  const used = findPinned(workspace, name, hash);
  const shown =
    used && used.folder !== current?.folder ? previewChange(used, next, { force: true }).before : before;
  const result = {
    name,
    from,
    to: next.version,
    hash: next.hash,
    latest,
    diff: hideInDiff(diffFiles(shown, files)),
    conflicts,
  };
  if (conflicts.length > 0 && !options.onConflict) {
    return {
      ...result,
      status: 'conflict',
      error: options.dryRun ? undefined : mergeConflict(next, conflicts),
    };
  }
  if (options.dryRun) return { ...result, status: 'available' };
  await apply(workspace, subject, next, options.onConflict);
  return { ...result, status: 'updated', error: await faultOfMerge(workspace, name, options.check) };
}

function failureOf(name: string, thrown: unknown): UpdateResult {
  const error = toMusterError(thrown);
  if (!COULD_NOT_CHECK.has(error.code)) return { name, status: 'failed', error };
  const message = `Could not check '${name}' for updates. ${error.message}`;
  return {
    name,
    status: 'unchecked',
    error: new MusterError(error.code, message, { hint: error.hint, retryable: error.retryable }),
  };
}

/** With no names, every agent that came from a registry. One that fails does not stop the others. */
export async function updateAgents(
  workspace: Workspace,
  names: string[],
  options: UpdateOptions = {},
): Promise<UpdateResult[]> {
  await settle(workspace);
  const pins = readPins(workspace);
  const installed =
    names.length > 0 ? [] : installedNames(workspace).filter((name) => isUpdatable(workspace, name));
  const wanted = names.length > 0 ? names : [...installed, ...pins.keys()].sort(compareText);
  return withListings(workspace, options.signal, async (open) => {
    const results: UpdateResult[] = [];
    for (const name of new Set(wanted)) {
      options.signal?.throwIfAborted();
      try {
        const subject = subjectOf(workspace, name, isReservedName(name) ? undefined : pins.get(name));
        results.push(await updateOne(workspace, open, subject, options));
      } catch (error) {
        results.push(failureOf(name, error));
      }
    }
    return results;
  });
}
