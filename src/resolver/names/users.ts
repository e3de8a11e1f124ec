// Which of the project's agents name another, so that it is not renamed or removed under them.
import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readAgentFile } from '../../config/agent-file.ts';
import { isRemote, type AgentConfig } from '../../core/agent-config.ts';
import type { Workspace } from '../../core/workspace.ts';
import { isInside } from '../../system/files.ts';
import { isFile, isFolder } from '../folders.ts';
import { findProjectAgent, listProjectAgents, placeOf } from './project-agents.ts';
import { isPath } from './reference.ts';

type Part = string | { name: string; agent?: string; tool?: string };

/** A copy in which each reference to an agent outside the file is what `change` makes of it. */
export function mapReferences(
  config: AgentConfig,
  change: (reference: string) => string,
  own: string[] = config.agents ? [config, ...config.agents].map(({ name }) => name) : [],
): AgentConfig {
  const to = (reference: string): string =>
    own.includes(reference) || isRemote(reference) ? reference : change(reference);
  // A part keeps its name, which rules, examples and tests know it by.
  const part = (given: Part): Part => {
    if (typeof given === 'string') return to(given);
    const reference = given.agent ?? given.name;
    return given.tool || to(reference) === reference ? given : { ...given, agent: to(reference) };
  };
  const entries = Object.entries(config).map(([key, value]: [string, unknown]) => {
    if (key === 'extends' || key === 'synthesiser') return [key, part(value as Part)];
    if (key === 'agents') return [key, config.agents?.map((inner) => mapReferences(inner, change, own))];
    return [key, ['sub_agents', 'members', 'steps'].includes(key) ? (value as Part[]).map(part) : value];
  });
  return Object.fromEntries(entries) as AgentConfig;
}

function agentFilesAt(place: string): string[] {
  if (!isFolder(place)) return [place];
  return readdirSync(place, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(ya?ml|json)$/i.test(path) && !path.includes('node_modules'))
    .map((path) => join(place, path))
    .filter(isFile);
}

export interface User {
  agent: string;
  file: string;
  /** Those of its references that are paths, in full. */
  paths: string[];
}

/** The files of other agents that refer to this one, by its name or by a path. */
export async function usersOf(workspace: Workspace, name: string): Promise<User[]> {
  const own = findProjectAgent(workspace, name);
  const place = own && placeOf(workspace, own);
  const users: User[] = [];
  for (const other of listProjectAgents(workspace).filter((agent) => agent.name !== name)) {
    for (const file of agentFilesAt(placeOf(workspace, other))) {
      const { config } = await readAgentFile(file, { isBase: true });
      const references: string[] = [];
      if (config) mapReferences(config, (reference) => (references.push(reference), reference));
      const leadsThere = (reference: string): boolean =>
        isPath(reference)
          ? Boolean(place && isInside(place, resolve(dirname(file), reference)))
          : reference === name;
      const found = references.filter(leadsThere);
      const paths = found.filter(isPath).map((path) => resolve(dirname(file), path));
      if (found.length > 0) users.push({ agent: other.name, file, paths });
    }
  }
  return users;
}
