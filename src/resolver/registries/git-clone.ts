import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, systemCodeOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';

const TIMEOUT_MS = 300_000;
/** The same bytes on every system, and no links. */
const SETTINGS = ['core.autocrlf=false', 'core.eol=lf', 'core.symlinks=false'];

export interface Clone {
  folder: string;
  remove(): Promise<void>;
}

/** By the environment, since any user can read a process's arguments. */
function loginWith(token: string, url: string): Record<string, string> {
  return {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`,
  };
}

function causeOf(error: unknown): string {
  if (systemCodeOf(error) === 'ENOENT') return 'git is not installed.';
  return oneLine(
    isObject(error) && typeof error.stderr === 'string' && error.stderr ? error.stderr : messageOf(error),
  );
}

/** The newest commit of `<address>[#branch or tag]`, in a temporary folder. */
export async function cloneRepository(
  workspace: Workspace,
  address: string,
  token: string | undefined,
  signal?: AbortSignal,
): Promise<Clone> {
  const [url = '', ref] = address.replace(/^git\+/, '').split('#');
  const folder = await mkdtemp(join(tmpdir(), 'muster-registry-'));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  const options = [...SETTINGS.map((setting) => `--config=${setting}`), ...(ref ? [`--branch=${ref}`] : [])];
  const env = {
    ...workspace.env,
    ...(token && loginWith(token, url)),
    GIT_TERMINAL_PROMPT: '0',
    // A lockfile can name the address, and some of git's other transports run commands.
    GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
  };
  try {
    const args = ['clone', '--quiet', '--depth=1', ...options, '--', url, folder];
    await promisify(execFile)('git', args, { env, signal, timeout: TIMEOUT_MS });
  } catch (error) {
    await remove();
    throw new Error(causeOf(error), { cause: error });
  }
  return { folder, remove };
}
