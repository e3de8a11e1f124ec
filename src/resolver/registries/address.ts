import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { MusterError } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { statIfPresent } from '../../system/files.ts';
import { isFile, isFolder } from '../folders.ts';

export type RegistryKind = 'folder' | 'http' | 'git';

export function kindOf(address: string): RegistryKind {
  if (/^(git\+\w+|git|ssh):\/\/|^[\w.-]+@[\w.-]+:|\.git\/?(#|$)/.test(address)) return 'git';
  return /^https?:\/\//i.test(address) ? 'http' : 'folder';
}

function isBareRepository(folder: string): boolean {
  return isFile(resolve(folder, 'HEAD')) && isFolder(resolve(folder, 'objects'));
}

function notAnAddress(): MusterError {
  return new MusterError('usage', 'That is not the address of a registry.', {
    hint: 'Give a folder, an http(s):// address, or a git address such as git+https://example.com/team/agents.',
  });
}

function pathOfUrl(address: string): string {
  try {
    return fileURLToPath(address);
  } catch {
    throw notAnAddress();
  }
}

function normalUrl(address: string): string {
  if (!URL.canParse(address) || (kindOf(address) === 'folder' && !address.startsWith('file:')))
    throw notAnAddress();
  const { username, password, search, protocol } = new URL(address);
  if (password || search || (username && /https?:$/.test(protocol))) {
    throw new MusterError(
      'usage',
      "A registry's address is written to muster.lock, so it may hold no login or query.",
      {
        hint: 'Put the token in a variable, and name it with --token-env.',
      },
    );
  }
  return address;
}

/** An address as it is stored: one that means the same from any folder, and holds no secret. */
export function normalAddress({ cwd }: Workspace, address: string): string {
  const isLocalUrl = address.startsWith('file://') && kindOf(address) === 'folder';
  if (/^[\w+]+:\/\//.test(address) && !isLocalUrl) return normalUrl(address);
  if (/^[\w.-]+@[\w.-]+:/.test(address)) return address;
  const path = isLocalUrl ? pathOfUrl(address) : resolve(cwd, address);
  if (!statIfPresent(kindOf(path) === 'git' ? path.replace(/#[^#]*$/, '') : path)) {
    throw new MusterError('usage', `There is no folder ${path}.`, {
      hint: 'Check the path. `muster publish <agent> --to <folder>` starts a new registry.',
    });
  }
  return kindOf(path) === 'folder' && isBareRepository(path) ? `git+${pathToFileURL(path).href}` : path;
}
