import { unreachable, type Source } from './source.ts';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MusterError, messageOf } from '../../core/errors.ts';
import { variableOf } from '../../core/variables.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside } from '../../system/files.ts';
import { formatBytes } from '../../system/text-file.ts';
import { isFile, isFolder } from '../folders.ts';
import type { Registry } from './added.ts';
import { kindOf } from './address.ts';

function tokenOf({ env }: Workspace, { name, token_env }: Registry): string | undefined {
  const token = token_env && variableOf(env, token_env);
  if (!token_env || token) return token?.trim();
  throw new MusterError(
    'missing_variable',
    `The variable ${token_env} is not set, and the registry '${name}' needs it.`,
    {
      hint: `Set ${token_env} to the registry's token.`,
    },
  );
}

function folderSource(registry: Registry, path: string): Source {
  const [folder, index] = isFile(path) ? [dirname(path), basename(path)] : [path, undefined];
  if (!isFolder(folder)) throw unreachable(registry, `there is no folder ${folder}.`);
  const locate = (name: string): string | undefined => {
    const place = join(folder, name);
    if (!isFile(place) && !isFolder(place)) return undefined;
    return isInside(realpathSync(folder), realpathSync(place)) ? place : undefined;
  };
  return {
    index,
    locate,
    async read(name, maxBytes) {
      const file = locate(name);
      if (!file || !isFile(file)) return undefined;
      if (statSync(file).size > maxBytes)
        throw unreachable(registry, `${name} is over ${formatBytes(maxBytes)}.`);
      return readFileSync(file);
    },
  };
}

export async function openSource(
  workspace: Workspace,
  registry: Registry,
  signal?: AbortSignal,
): Promise<Source> {
  const kind = kindOf(registry.address);
  if (kind === 'folder') return folderSource(registry, registry.address);
  const token = tokenOf(workspace, registry);
  if (token && /^(git\+)?http:\/\/(?!(localhost|127(\.\d+){3}|\[::1\])([:/]|$))/i.test(registry.address)) {
    throw unreachable(
      registry,
      'its token would travel unencrypted.',
      'Add it again with an https:// address.',
    );
  }
  if (kind === 'http')
    return (await import('./http-source.ts')).httpSource(workspace, registry, token, signal);
  const { cloneRepository } = await import('./git-clone.ts');
  const clone = await cloneRepository(workspace, registry.address, token, signal).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw unreachable(registry, messageOf(error));
  });
  return { ...folderSource(registry, clone.folder), close: () => clone.remove() };
}
