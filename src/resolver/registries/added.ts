// The registries that the user has added, in `MUSTER_HOME/registries.json`.
import { join } from 'node:path';
import { MusterError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { suggest } from '../../core/suggest.ts';
import type { Workspace } from '../../core/workspace.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { isFile, readJsonIfSound } from '../folders.ts';
import type { Origin } from '../packages/manifest.ts';
import { isAgentName } from '../names/reference.ts';
import { refuseNewerFormat, storedJson } from '../stored-format.ts';
import { normalAddress } from './address.ts';

export interface Registry {
  name: string;
  /** An absolute path, an HTTP(S) address, or a git address. */
  address: string;
  /** The variable that holds its token. */
  token_env?: string;
}

function fileOf({ home }: Workspace): string {
  return join(home, 'registries.json');
}

function isRegistry(value: unknown): value is Registry {
  return isObject(value) && typeof value.name === 'string' && typeof value.address === 'string';
}

export function listRegistries(workspace: Workspace): Registry[] {
  const file = fileOf(workspace);
  if (!isFile(file)) return [];
  const stored = readJsonIfSound(file);
  if (isObject(stored)) refuseNewerFormat(stored.format, file);
  if (isObject(stored) && Array.isArray(stored.registries) && stored.registries.every(isRegistry)) {
    return stored.registries;
  }
  throw new MusterError('invalid_file', `${file} is not a list of registries.`, {
    place: { file },
    hint: 'Fix it, or delete it and add each registry again with `muster registry add`.',
  });
}

export function registryNamed(workspace: Workspace, name: string): Registry {
  const registries = listRegistries(workspace);
  const found = registries.find((registry) => registry.name === name);
  if (found) return found;
  const likely = suggest(
    name,
    registries.map((registry) => registry.name),
  );
  throw new MusterError('usage', `No registry is called '${name}'.`, {
    hint: likely ? `Did you mean '${likely}'?` : '`muster registry list` shows them.',
  });
}

/** The added registry that a package came from: the one at that address, else the one of that name, which has moved. */
export function addedRegistryOf(workspace: Workspace, origin: Origin): Registry | undefined {
  const registries = listRegistries(workspace);
  return (
    registries.find(({ address }) => address === origin.address) ??
    registries.find(({ name }) => name === origin.registry)
  );
}

/** A lockfile is somebody else's text, so an address in it gets no token unless the user has added it. */
export function registryOf(workspace: Workspace, origin: Origin): Registry {
  return addedRegistryOf(workspace, origin) ?? { name: origin.registry, address: origin.address };
}

async function editRegistries(
  workspace: Workspace,
  edit: (registries: Registry[]) => Registry[],
): Promise<void> {
  const file = fileOf(workspace);
  await withLock(file, () =>
    writeFileAtomic(file, storedJson({ registries: edit(listRegistries(workspace)) })),
  );
}

export async function addRegistry(
  workspace: Workspace,
  { name, address, token_env }: Registry,
): Promise<Registry> {
  if (!isAgentName(name)) {
    throw new MusterError('usage', "A registry's name has only letters, digits, - and _.", {
      hint: 'The name comes first: `muster registry add team ./registry`.',
    });
  }
  if (token_env !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(token_env)) {
    throw new MusterError(
      'usage',
      '--token-env takes the name of a variable, in capitals, not the token itself.',
      {
        hint: 'Write it without a $: --token-env TEAM_REGISTRY_TOKEN.',
      },
    );
  }
  const added = { name, address: normalAddress(workspace, address), token_env };
  await editRegistries(workspace, (registries) => {
    const existing = registries.find((registry) => registry.name === name);
    if (!existing) return [...registries, added];
    if (existing.address === added.address) return registries.with(registries.indexOf(existing), added);
    throw new MusterError('already_exists', `The registry '${name}' is already ${existing.address}.`, {
      hint: `Choose another name, or first run \`muster registry remove ${name}\`.`,
    });
  });
  return added;
}

/** Agents that were installed from it stay. */
export async function removeRegistry(workspace: Workspace, name: string): Promise<Registry> {
  const removed = registryNamed(workspace, name);
  await editRegistries(workspace, (registries) => registries.filter((registry) => registry.name !== name));
  return removed;
}
