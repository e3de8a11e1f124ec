import { homedir } from 'node:os';
import type { Workspace } from '../../core/workspace.ts';
import { isFile } from '../folders.ts';
import { lockfileOf, originOfPin, portableAddress, readPins, type Pin } from './lockfile.ts';
import type { Origin } from '../packages/manifest.ts';
import type { AgentPackage } from '../packages/package.ts';
import { isPath } from '../names/reference.ts';
import { registryOf } from '../registries/added.ts';
import { chooseRelease, fetchPackage, otherContent } from '../registries/fetch.ts';
import type { OpenListing } from '../registries/listing.ts';
import {
  agentsFolder,
  findInstall,
  findPinned,
  pinnedFolder,
  type Install,
  type InstallRecord,
} from './installed.ts';
import { packageKeptBy } from './place.ts';
import type { Staging } from './staging.ts';

/** A lockfile makes its folder a project, and the user's home folder would take in all that lies below it. */
function keepsLockfile(workspace: Workspace): boolean {
  return isFile(lockfileOf(workspace)) || ![homedir(), workspace.home].includes(workspace.project);
}

export function stagePin(
  workspace: Workspace,
  staging: Staging,
  { name, version, hash, origin, packed = [] }: InstallRecord,
  range: string,
): void {
  if (!origin || !keepsLockfile(workspace)) return;
  const named = packed.filter(({ reference }) => !isPath(reference));
  const subAgents = Object.fromEntries(
    named.map((agent) => [agent.reference, agent.version ?? 'unversioned']),
  );
  const pin: Pin = {
    version,
    range,
    registry: origin.registry,
    address: portableAddress(workspace, origin.address),
    hash,
    sub_agents: named.length > 0 ? subAgents : undefined,
  };
  staging.setPins(readPins(workspace).set(name, pin));
}

/** Where the pinned content belongs: beside the shared copy when that holds other content, which may be another project's. */
export function folderForPin(workspace: Workspace, name: string, hash: string): string {
  const folder = findInstall(workspace, name)
    ? pinnedFolder(workspace, name, hash)
    : agentsFolder(workspace, name);
  return findPinned(workspace, name, hash)?.folder ?? folder;
}

/** The registry that an agent comes from in this project. */
export function originOf(
  workspace: Workspace,
  pin: Pin | undefined,
  install: Install | undefined,
): Origin | undefined {
  return pin ? originOfPin(workspace, pin) : install?.record?.origin;
}

/** Exactly the pinned content: from this machine if it is still here, else from its registry. */
export async function pinnedPackage(
  workspace: Workspace,
  open: OpenListing,
  name: string,
  pin: Pin,
): Promise<AgentPackage> {
  const kept = packageKeptBy(findPinned(workspace, name, pin.hash) ?? findInstall(workspace, name), pin.hash);
  if (kept?.version === pin.version) return kept;
  const listing = await open(registryOf(workspace, originOfPin(workspace, pin)));
  // A Dexto registry has one version, whose number moves on with every other agent's. The hash decides.
  const unhashed = listing
    .entry(name)
    ?.releases()
    .find(({ hash }) => !hash);
  const release = unhashed ?? chooseRelease(workspace, listing, name, `=${pin.version}`);
  const fetched = await fetchPackage(listing, name, { ...release, version: pin.version });
  if (fetched.hash !== pin.hash) throw otherContent(name, pin.version, 'muster.lock');
  return fetched;
}
