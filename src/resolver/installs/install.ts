import { satisfies, valid, validRange } from 'semver';
import { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { bundledPackage } from '../packages/bundled-package.ts';
import { isReservedName } from '../names/bundled.ts';
import { readPin, type Pin } from './lockfile.ts';
import type { AgentPackage } from '../packages/package.ts';
import { findProjectAgent } from '../names/project-agents.ts';
import { isPath } from '../names/reference.ts';
import { addedRegistryOf, registryNamed, registryOf } from '../registries/added.ts';
import { chooseRelease, fetchPackage, findListing, otherContent } from '../registries/fetch.ts';
import { withListings, type OpenListing } from '../registries/listing.ts';
import { damageOf, mainOf } from './health.ts';
import { agentsFolder, findInstall, findPinned, installAt, type Install } from './installed.ts';
import type { Conflict } from './merge-files.ts';
import type { Side } from './merge-text.ts';
import { folderForPin, originOf, pinnedPackage, stagePin } from './pins.ts';
import { packageKeptBy, placePackage, type PlaceOptions } from './place.ts';
import { settle } from './settle.ts';
import { withStaging, type Staging } from './staging.ts';

export interface InstallOptions {
  /** The added registry to take it from. */
  registry?: string;
  /** Installs the published files over whatever is there. */
  force?: boolean;
  onConflict?: Side;
  /** Decides whether an agent from another registry gives up its name. Absent means that it does. */
  mayReplace?: (question: string) => Promise<boolean>;
  signal?: AbortSignal;
}

export interface InstallResult {
  name: string;
  version: string;
  registry?: string;
  /** The main file. */
  path: string;
  /** `replaced` when the published files went over edits or damage. */
  status: 'installed' | 'replaced' | 'unchanged';
  /** Those that `onConflict` settled. */
  conflicts: Conflict[];
}

/** `name`, or `name@range`. */
export function parseRequest(request: string): { name: string; range?: string } {
  const [, name = '', range] = /^(.[^@]*)(?:@(.*))?$/s.exec(request) ?? [];
  if (isPath(name)) {
    throw new MusterError(
      'usage',
      `'${name}' is a path, and install takes the name of an agent in a registry.`,
      {
        hint: 'A file runs as it is. To share it, run `muster publish <path> --to <folder>`.',
      },
    );
  }
  if (range === 'latest') return { name, range: '*' };
  if (range === undefined || (range && validRange(range))) return { name, range };
  throw new MusterError('usage', `'${range}' is not a version or a range.`, {
    hint: `Write ${name}@1.2.3, ${name}@^1.2 or ${name}@latest.`,
  });
}

function resultOf(
  install: Install,
  version: string,
  status: InstallResult['status'],
  conflicts: Conflict[] = [],
): InstallResult {
  return {
    name: install.name,
    version,
    registry: install.record?.origin?.registry,
    path: mainOf(install),
    status,
    conflicts,
  };
}

function holds(install: Install | undefined, { version, hash }: Pin | AgentPackage): install is Install {
  return install?.record?.hash === hash && install.record.version === version && !damageOf(install);
}

async function ensurePlaced(
  staging: Staging,
  folder: string,
  next: AgentPackage,
  options: PlaceOptions,
): Promise<InstallResult> {
  const current = installAt(next.name, folder);
  const force = options.force || (current !== undefined && damageOf(current) !== undefined);
  if (!force && holds(current, next)) return resultOf(current, next.version, 'unchanged');
  // A folder that the user made is theirs, so only --force goes over it.
  if (!force && current && !current.record) {
    throw new MusterError(
      'already_exists',
      `${folder} holds an agent that was not installed from a registry.`,
      {
        hint: `Move it, or run \`muster install ${next.name} --force\`.`,
      },
    );
  }
  const { conflicts } = await placePackage(staging, folder, next, { ...options, force });
  return resultOf(
    { name: next.name, folder, record: next },
    next.version,
    force && current ? 'replaced' : 'installed',
    conflicts,
  );
}

export async function restorePin(
  workspace: Workspace,
  open: OpenListing,
  name: string,
  pin: Pin,
  force = false,
): Promise<InstallResult> {
  const current = findPinned(workspace, name, pin.hash);
  if (!force && holds(current, pin)) return resultOf(current, pin.version, 'unchanged');
  const next = await pinnedPackage(workspace, open, name, pin);
  return withStaging(workspace, `install '${name}'`, (staging) =>
    ensurePlaced(staging, folderForPin(workspace, name, pin.hash), next, { force, range: pin.range }),
  );
}

function chosenBundled(name: string, range: string | undefined, registry: string | undefined): AgentPackage {
  const next = bundledPackage(name);
  if (!registry && satisfies(next.version, range ?? '*')) return next;
  throw new MusterError(
    'install_failed',
    `The name '${name}' is reserved for the bundled agent, which is at ${next.version}.`,
    {
      hint: `Run \`muster install ${name}\`. Another agent of that name runs by its path.`,
    },
  );
}

async function chosenPackage(
  workspace: Workspace,
  open: OpenListing,
  { name, range }: ReturnType<typeof parseRequest>,
  options: InstallOptions,
): Promise<AgentPackage> {
  const current = findInstall(workspace, name);
  const pin = readPin(workspace, name);
  const origin = originOf(workspace, pin, current);
  const registry = options.registry
    ? registryNamed(workspace, options.registry)
    : origin && addedRegistryOf(workspace, origin);
  // A repair keeps the version, and so needs no registry.
  const isRepair = current && !range && !options.registry && (options.force || damageOf(current));
  const kept = isRepair && current.record && packageKeptBy(current, current.record.hash);
  if (kept) return kept;

  const listing = await (registry ? open(registry) : findListing(workspace, open, name));
  const release = chooseRelease(workspace, listing, name, range ?? '*');
  const known = pin ?? current?.record;
  const isKnownVersion = known?.version === release.version && origin?.registry === listing.registry.name;
  if (isKnownVersion && release.hash && release.hash !== known.hash) {
    throw otherContent(name, release.version, pin ? 'muster.lock' : 'the installed copy');
  }
  return fetchPackage(listing, name, release);
}

/** Gives whether the name is another agent's, which may go. */
async function replacesNamesake(
  workspace: Workspace,
  { name, origin }: AgentPackage,
  { mayReplace }: InstallOptions,
): Promise<boolean> {
  const earlier = findInstall(workspace, name)?.record?.origin;
  if (!earlier || !origin || registryOf(workspace, earlier).name === origin.registry) return false;
  const fact = `${name} is already installed from the registry '${earlier.registry}'.`;
  if (!mayReplace || (await mayReplace(`${fact} Replace it with the one from '${origin.registry}'?`)))
    return true;
  throw new MusterError('already_exists', fact, { remedy: { action: 'replace' } });
}

/** Installs `name[@range]` into `MUSTER_HOME/agents/`, and pins it in the project's lockfile. */
export async function installOne(
  workspace: Workspace,
  open: OpenListing,
  text: string,
  options: InstallOptions,
): Promise<InstallResult> {
  const request = parseRequest(text);
  const { name } = request;
  const isBundled = isReservedName(name);
  const pin = isBundled ? undefined : readPin(workspace, name);
  if (pin && !request.range && !options.registry)
    return restorePin(workspace, open, name, pin, options.force);

  const next = isBundled
    ? chosenBundled(name, request.range, options.registry)
    : await chosenPackage(workspace, open, request, options);
  // As with npm, a bare version is where to start: updates may go on to those that are compatible with it.
  const isBare = request.range && valid(request.range) && !request.range.startsWith('=');
  const range = isBare ? `^${next.version}` : (request.range ?? '*');
  const own = isBundled ? undefined : findProjectAgent(workspace, name);
  if (own) workspace.reporter.warn(`In this project '${name}' still means ${own.path}.`);
  // The user's edits were to the other agent, so they are not merged into this one.
  const force = (await replacesNamesake(workspace, next, options)) || options.force;
  return withStaging(workspace, `install '${name}'`, async (staging) => {
    stagePin(workspace, staging, next, range);
    return ensurePlaced(staging, agentsFolder(workspace, name), next, { ...options, force, range });
  });
}

/** Stops at the first that fails. Those before it stay installed. */
export async function installAgents(
  workspace: Workspace,
  requests: string[],
  options: InstallOptions = {},
): Promise<InstallResult[]> {
  await settle(workspace);
  return withListings(workspace, options.signal, async (open) => {
    const results: InstallResult[] = [];
    for (const request of requests) {
      options.signal?.throwIfAborted();
      results.push(await installOne(workspace, open, request, options));
    }
    return results;
  });
}
