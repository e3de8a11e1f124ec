import { secretsIn } from '../../../core/secrets/names.ts';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MusterError, messageOf, systemCodeOf } from '../../../core/errors.ts';
import { createRedactor } from '../../../core/secrets/redactor.ts';
import { clip, oneLine } from '../../../core/text.ts';
import type { Environment } from '../../../core/variables.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { isOffline } from '../fetch/hub.ts';
import { makeOnce } from '../fetch/make-once.ts';

const VERSION = '3.21.1';
export const RUNTIME_NAME: string = `node-llama-cpp ${VERSION}`;

const BUILDS: Record<string, string> = {
  'darwin arm64': 'mac-arm64-metal',
  'darwin x64': 'mac-x64',
  'linux arm': 'linux-armv7l',
  'linux arm64': 'linux-arm64',
  'linux riscv64': 'linux-riscv64',
  'linux x64': 'linux-x64',
  'linux x64 cuda': 'linux-x64-cuda',
  'linux x64 vulkan': 'linux-x64-vulkan',
  'win32 arm64': 'win-arm64',
  'win32 x64': 'win-x64',
  'win32 x64 cuda': 'win-x64-cuda',
  'win32 x64 vulkan': 'win-x64-vulkan',
};

/** Every build is an optional dependency, 725 MB in all, so the one that fits is named outright. */
const NPM_ARGUMENTS = [
  'install',
  '--omit=optional',
  '--ignore-scripts',
  '--global=false',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--prefer-offline',
  '--fetch-retries=1',
  '--loglevel=error',
];

function unavailable(message: string, remedy: string): MusterError {
  return new MusterError('model_unavailable', message, { remedy: { action: 'capable_model', note: remedy } });
}

/** The prebuilt llama.cpp for this machine. */
export function fittingBuild(env: Environment): string {
  const machine = [process.platform, process.arch, env.MUSTER_GPU].filter(Boolean).join(' ');
  const build = BUILDS[machine];
  if (build) return build;
  throw unavailable(
    `${RUNTIME_NAME} has no build for ${machine}.`,
    'MUSTER_GPU, if set, is cuda or vulkan, on x64 Linux or Windows.',
  );
}

export function runtimeFolder({ home, env }: Workspace): string {
  return join(home, 'runtime', `node-llama-cpp-${VERSION}-${fittingBuild(env)}`);
}

async function runNpm(folder: string, env: Environment, signal: AbortSignal): Promise<void> {
  const { default: spawn } = await import('cross-spawn');
  const child = spawn('npm', [...NPM_ARGUMENTS, '--prefix', folder], {
    cwd: folder,
    env,
    signal,
    // On a gentler signal npm first finishes its step, and what it leaves is thrown away in any case.
    killSignal: 'SIGKILL',
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let cause = '';
  child.stderr?.on('data', (chunk) => (cause += String(chunk).replace(/^npm (error|ERR!)/gm, '')));
  child.on('error', (error) => {
    cause = systemCodeOf(error) === 'ENOENT' ? 'npm is not on the PATH.' : messageOf(error);
  });
  const code = await new Promise((resolve) => child.on('close', resolve));
  signal.throwIfAborted();
  if (code === 0) return;
  throw unavailable(
    `Could not install ${RUNTIME_NAME}: ${clip(createRedactor(secretsIn(env))(oneLine(cause)), 400)}`,
    'The embedded models need npm and its registry, once.',
  );
}

/** Installs the runtime under `MUSTER_HOME` unless it is there. The folder appears whole or not at all. */
export async function installRuntime(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { env, reporter } = workspace;
  const folder = runtimeFolder(workspace);
  if (existsSync(folder)) return;
  if (isOffline(env)) {
    throw unavailable(
      `Could not install ${RUNTIME_NAME}, which runs the embedded models: HF_HUB_OFFLINE is set.`,
      'To install it, unset HF_HUB_OFFLINE for one run.',
    );
  }
  const build = fittingBuild(env);
  const builds = build.endsWith('cuda') ? [build, `${build}-ext`] : [build];
  const packages = ['node-llama-cpp', ...builds.map((name) => `@node-llama-cpp/${name}`)];
  const manifest = {
    private: true,
    dependencies: Object.fromEntries(packages.map((name) => [name, VERSION])),
  };

  const install = async (): Promise<void> => {
    reporter.note(`Installing ${RUNTIME_NAME} (${build}), once.`);
    const staging = `${folder}.staging`;
    const clear = (): Promise<void> => rm(staging, { recursive: true, force: true, maxRetries: 3 });
    await clear();
    try {
      await mkdir(staging);
      await writeFile(join(staging, 'package.json'), JSON.stringify(manifest));
      await runNpm(staging, env, signal);
      await rename(staging, folder);
    } finally {
      await clear();
    }
  };
  await makeOnce(folder, install, reporter, signal);
}
