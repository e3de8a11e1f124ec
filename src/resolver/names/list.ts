import { join } from 'node:path';
import { readAgentFile } from '../../config/agent-file.ts';
import { isError } from '../../core/diagnostic.ts';
import { messageOf } from '../../core/errors.ts';
import type { ResolvedAgent } from '../../core/plan.ts';
import type { Workspace } from '../../core/workspace.ts';
import { BUNDLED_MAIN, bundledFolder, bundledNames } from './bundled.ts';
import { damageOf, mainOf } from '../installs/health.ts';
import { agentsFolder, findInstall, findPinned, installedNames } from '../installs/installed.ts';
import { settle } from '../installs/settle.ts';
import { readPins, type Pin } from '../installs/lockfile.ts';
import { listProjectAgents } from './project-agents.ts';

export interface ListedAgent extends ResolvedAgent {
  description: string;
  /** False for a bundled or pinned agent that is installed on first use. */
  installed: boolean;
  /** Why it does not load. */
  problem?: string;
}

type Found = Omit<ListedAgent, 'description'>;

function findInstalled(workspace: Workspace, name: string, pin: Pin | undefined): Found {
  const install = findPinned(workspace, name, pin?.hash);
  const { version, origin } = install?.record ?? { version: pin?.version, origin: pin };
  const common = { name, source: 'installed', version, registry: origin?.registry } as const;
  if (install) return { ...common, path: mainOf(install), installed: true, problem: damageOf(install) };
  const problem = 'It is pinned, and not yet installed. Run `muster install`.';
  return { ...common, path: agentsFolder(workspace, name), installed: false, problem };
}

function findBundled(workspace: Workspace, name: string): Found {
  const { record } = findInstall(workspace, name) ?? {};
  if (record && !record.origin) return { ...findInstalled(workspace, name, undefined), source: 'bundled' };
  return { name, source: 'bundled', path: join(bundledFolder(name), BUNDLED_MAIN), installed: false };
}

async function describe(agent: Found): Promise<ListedAgent> {
  if (agent.problem) return { ...agent, description: '' };
  const { config, diagnostics } = await readAgentFile(agent.path);
  const error = diagnostics.find(isError);
  const problem = error && (error.line ? `Line ${error.line}: ${error.message}` : error.message);
  return {
    ...agent,
    version: agent.version ?? config?.version,
    description: config?.description ?? '',
    problem,
  };
}

/** What each name means here, in the order of resolution. It installs nothing and asks no registry. */
export async function listAgents(workspace: Workspace): Promise<ListedAgent[]> {
  await settle(workspace);
  const agents = new Map<string, ListedAgent>();
  const add = async (
    name: string,
    source: Found['source'],
    path: string,
    find: () => Found,
  ): Promise<void> => {
    const winner = agents.get(name);
    if (winner) {
      if (source === 'project') winner.shadows = path;
      return;
    }
    try {
      agents.set(name, await describe(find()));
    } catch (error) {
      agents.set(name, { name, source, path, installed: true, description: '', problem: messageOf(error) });
    }
  };

  for (const name of bundledNames()) {
    await add(name, 'bundled', agentsFolder(workspace, name), () => findBundled(workspace, name));
  }
  for (const { name, path } of listProjectAgents(workspace)) {
    await add(name, 'project', path, () => ({ name, source: 'project', path, installed: true }));
  }
  const pins = readPins(workspace);
  for (const name of [...installedNames(workspace), ...pins.keys()]) {
    await add(name, 'installed', agentsFolder(workspace, name), () =>
      findInstalled(workspace, name, pins.get(name)),
    );
  }
  return [...agents.values()];
}
