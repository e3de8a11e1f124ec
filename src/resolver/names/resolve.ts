// The one order by which every reference is resolved. An agent that is ready costs a few small reads:
// no index, no parser and no request. All else is behind `import()`.
import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { ResolvedAgent } from '../../core/plan.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside, statIfPresent } from '../../system/files.ts';
import { DEFAULT_AGENT, isReservedName } from './bundled.ts';
import { isFile, isFolder } from '../folders.ts';
import { damageOf, mainOf } from '../installs/health.ts';
import {
  findInstall,
  findPinned,
  hasDamagedRecord,
  installAround,
  type Install,
} from '../installs/installed.ts';
import { settle } from '../installs/settle.ts';
import { readPin } from '../installs/lockfile.ts';
import { mainFileOf, peek, peekKey } from './main-file.ts';
import { agentCorrupted, autoInstallIsOff, fileNotFound } from './not-found.ts';
import { findProjectAgent } from './project-agents.ts';
import { isPath } from './reference.ts';

export interface ResolveOptions {
  /** The folder of the file that holds the reference. A relative path starts there. Default: the working folder. */
  from?: string;
  autoInstall: boolean;
  /** The user's default, for when there is no reference. */
  defaultAgent?: string;
  signal?: AbortSignal;
}

function nameOf(file: string): string {
  const stem = basename(file).replace(/(\.agent)?\.\w+$/, '');
  const declared = file.endsWith('.agent.md') ? undefined : peekKey(peek(file), 'name');
  return declared ?? (stem === 'agent' ? basename(dirname(file)) : stem);
}

function resolvePath(from: string, reference: string): ResolvedAgent {
  const asWritten = resolve(from, reference);
  // An agent written on Windows runs anywhere.
  const target = statIfPresent(asWritten) ? asWritten : resolve(from, reference.replaceAll('\\', '/'));
  if (!statIfPresent(target)) throw fileNotFound(target, `Check the path. A relative one starts at ${from}.`);
  const path = isFolder(target) ? mainFileOf(target) : target;
  if (!path || !statIfPresent(path)) {
    throw fileNotFound(path ?? join(target, 'agent.yml'), 'The folder has no main file.');
  }
  return { name: nameOf(path), source: 'path', path };
}

/** A published agent brings its sub-agents, and inside it their names mean those and no others. */
function resolvePacked(workspace: Workspace, from: string, reference: string): ResolvedAgent | undefined {
  const { name, folder, record } = installAround(workspace, from) ?? {};
  if (!name || !folder || !record?.packed) return undefined;
  const within = relative(realpathSync(folder), realpathSync(from)).replaceAll('\\', '/') || '.';
  const packed = record.packed.find((agent) => agent.reference === reference && agent.from === within);
  if (!packed) return undefined;
  const path = join(folder, packed.main);
  if (!isFile(path)) throw agentCorrupted(name, `${path} is missing.`);
  return {
    name: nameOf(path),
    source: 'installed',
    path,
    registry: record.origin?.registry,
    version: packed.version,
  };
}

function resolveInstall(install: Install, source: ResolvedAgent['source']): ResolvedAgent {
  const { name, record } = install;
  const damage = damageOf(install);
  if (damage) throw agentCorrupted(name, damage);
  return {
    name,
    source,
    path: mainOf(install),
    registry: record?.origin?.registry,
    version: record?.version,
  };
}

async function bundledInstall(workspace: Workspace, name: string, autoInstall: boolean): Promise<Install> {
  const install = findInstall(workspace, name);
  if (!install && !autoInstall) throw autoInstallIsOff(name);
  const next = (await import('../packages/bundled-package.ts')).bundledPackage(name);
  const { hash, rejected, origin } = install?.record ?? {};
  if (install && (hash === next.hash || (rejected === next.hash && !origin))) return install;
  if (install && !install.record)
    throw agentCorrupted(name, `${install.folder} is not the bundled agent of that name.`);
  return (await import('../installs/follow-bundled.ts')).followBundled(workspace, next);
}

async function resolveName(
  workspace: Workspace,
  name: string,
  options: ResolveOptions,
): Promise<ResolvedAgent> {
  const own = findProjectAgent(workspace, name);
  if (isReservedName(name)) {
    const install = await bundledInstall(workspace, name, options.autoInstall);
    return { ...resolveInstall(install, 'bundled'), shadows: own?.path };
  }
  if (own) return { name, source: 'project', path: own.path };
  const pin = readPin(workspace, name);
  const install = findPinned(workspace, name, pin?.hash);
  if (pin && install?.record && install.record.version !== pin.version) {
    workspace.reporter.warn(
      `muster.lock pins ${name} ${pin.version} with the hash of ${install.record.version}. Run \`muster install\`.`,
    );
  }
  if (install) return resolveInstall(install, 'installed');
  const { installOnFirstUse } = await import('../installs/first-use.ts');
  return resolveInstall(await installOnFirstUse(workspace, name, pin, options), 'registry');
}

export function projectDefault({ project }: Workspace): string | undefined {
  return ['agent.yml', 'agent.yaml'].map((name) => join(project, name)).find(isFile);
}

function defaultReference(workspace: Workspace, usersDefault: string = DEFAULT_AGENT): string {
  // A path in the user's settings starts at their folder, like a path in any other file.
  return (
    projectDefault(workspace) ?? (isPath(usersDefault) ? resolve(workspace.home, usersDefault) : usersDefault)
  );
}

/** An agent's relative paths start at its real file. A published one keeps the path that shows it to be installed. */
function behindLinks(workspace: Workspace, agent: ResolvedAgent): ResolvedAgent {
  const path = isFile(agent.path) ? realpathSync(agent.path) : agent.path;
  if (path === agent.path) return agent;
  const install = isInside(workspace.home, agent.path) && installAround(workspace, agent.path);
  return install && (install.record || hasDamagedRecord(install)) ? agent : { ...agent, path };
}

export async function resolveAgent(
  workspace: Workspace,
  given: string | undefined,
  options: ResolveOptions,
): Promise<ResolvedAgent> {
  await settle(workspace);
  const reference = given ?? defaultReference(workspace, options.defaultAgent);
  const { from } = options;
  const packed = from === undefined ? undefined : resolvePacked(workspace, from, reference);
  if (packed) return packed;
  const agent = isPath(reference)
    ? resolvePath(from ?? workspace.cwd, reference)
    : await resolveName(workspace, reference, options);
  return behindLinks(workspace, agent);
}
