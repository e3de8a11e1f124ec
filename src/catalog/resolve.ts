import { basename, dirname, join, resolve } from 'node:path';
import type { ResolvedAgent } from '../core/plan.ts';
import type { Workspace } from '../core/workspace.ts';
import { statIfPresent } from '../system/files.ts';
import { BUNDLED_MAIN, bundledFolder, bundledNames, DEFAULT_AGENT, isReservedName } from './bundled.ts';
import { isFile, isFolder } from './folders.ts';
import { mainFileOf, peek } from './main-file.ts';
import { agentNotFound, fileNotFound } from './not-found.ts';
import { findProjectAgent, listProjectAgents } from './project-agents.ts';
import { isPath } from './reference.ts';

export interface ResolveOptions {
  /** The folder that a relative path starts at. Default: the working folder. */
  from?: string;
  autoInstall: boolean;
  /** The user's default, for when there is no reference. */
  defaultAgent?: string;
  signal?: AbortSignal;
}

/** The file's `name`, read without a parser so that `which` stays quick; else the name of the file or its folder. */
function nameOf(file: string): string {
  const declared = /^(?:name|\{?\s{0,4}"name"): *["']?([\w-]+)["']?,?\s*(#.*)?$/m.exec(peek(file))?.[1];
  const stem = basename(file).replace(/(\.agent)?\.\w+$/, '');
  return declared ?? (stem === 'agent' ? basename(dirname(file)) : stem);
}

function resolvePath(from: string, reference: string): ResolvedAgent {
  const asWritten = resolve(from, reference);
  // An agent written on Windows runs anywhere.
  const target = statIfPresent(asWritten) ? asWritten : resolve(from, reference.replaceAll('\\', '/'));
  if (!statIfPresent(target)) throw fileNotFound(target, `Check the path. A relative one starts at ${from}.`);
  const path = isFolder(target) ? mainFileOf(target) : target;
  if (!path) throw fileNotFound(join(target, 'agent.yml'), 'The folder holds no agent file.');
  return { name: nameOf(path), source: 'path', path };
}

function defaultReference({ project }: Workspace, usersDefault: string | undefined): string {
  const own = ['agent.yml', 'agent.yaml'].map((name) => join(project, name)).find(isFile);
  return own ?? usersDefault ?? DEFAULT_AGENT;
}

export async function resolveAgent(
  workspace: Workspace,
  reference: string | undefined,
  options: ResolveOptions,
): Promise<ResolvedAgent> {
  const name = reference ?? defaultReference(workspace, options.defaultAgent);
  if (isPath(name)) return resolvePath(options.from ?? workspace.cwd, name);
  const own = findProjectAgent(workspace, name);
  if (isReservedName(name)) {
    return { name, source: 'bundled', path: join(bundledFolder(name), BUNDLED_MAIN), shadows: own?.path };
  }
  if (own) return { ...own, source: 'project' };
  throw agentNotFound(
    name,
    bundledNames(),
    listProjectAgents(workspace).map((agent) => agent.name),
  );
}
