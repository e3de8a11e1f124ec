// What resolution does when a name is not ready to run. It never writes the lockfile.
import { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { originOfPin, type Pin } from './lockfile.ts';
import { autoInstallIsOff } from '../names/not-found.ts';
import type { AgentPackage } from '../packages/package.ts';
import { addedRegistryOf } from '../registries/added.ts';
import { chooseRelease, fetchPackage, findListing } from '../registries/fetch.ts';
import { withListings, type OpenListing } from '../registries/listing.ts';
import { agentsFolder, findPinned, type Install } from './installed.ts';
import { folderForPin, pinnedPackage } from './pins.ts';
import { placePackage } from './place.ts';
import { withStaging } from './staging.ts';

export interface FirstUseOptions {
  autoInstall: boolean;
  signal?: AbortSignal;
}

async function packageFor(
  workspace: Workspace,
  open: OpenListing,
  name: string,
  pin: Pin | undefined,
  autoInstall: boolean,
): Promise<AgentPackage> {
  if (!pin) {
    const listing = await findListing(workspace, open, name);
    if (!autoInstall) throw autoInstallIsOff(name);
    return fetchPackage(listing, name, chooseRelease(workspace, listing, name, '*'));
  }
  if (!autoInstall) throw autoInstallIsOff(name, pin.version);
  // A cloned project must not make a mere `which` fetch from an address that the user never chose.
  const openIfAdded: OpenListing = async (registry) => {
    if (addedRegistryOf(workspace, originOfPin(workspace, pin))) return open(registry);
    throw new MusterError(
      'lockfile_outdated',
      `muster.lock pins ${name} ${pin.version} from ${pin.address}, which is not one of your registries.`,
      {
        hint: 'If you trust that address, run `muster install`.',
      },
    );
  };
  return pinnedPackage(workspace, openIfAdded, name, pin);
}

export async function installOnFirstUse(
  workspace: Workspace,
  name: string,
  pin: Pin | undefined,
  { autoInstall, signal }: FirstUseOptions,
): Promise<Install> {
  const next = await withListings(workspace, signal, (open) =>
    packageFor(workspace, open, name, pin, autoInstall),
  );
  return withStaging(workspace, `install '${name}'`, async (staging) => {
    const byAnotherProcess = findPinned(workspace, name, pin?.hash);
    if (byAnotherProcess) return byAnotherProcess;
    const folder = folderForPin(workspace, name, next.hash);
    await placePackage(staging, folder, next, { range: pin?.range });
    workspace.reporter.note(
      `Installed ${name} ${next.version} from the registry '${next.origin?.registry}'.`,
    );
    if (folder !== agentsFolder(workspace, name)) {
      workspace.reporter.warn(
        `muster.lock pins ${name} ${next.version}, so this project does not use ${agentsFolder(workspace, name)} or your edits there. \`muster update ${name}\` moves the pin.`,
      );
    }
    return { name, folder, record: next };
  });
}
