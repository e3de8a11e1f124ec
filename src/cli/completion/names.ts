// The names that only the disk knows. Nothing here parses an agent, writes a file or makes a request.
import { bundledNames } from '../../catalog/bundled.ts';
import { installedNames } from '../../catalog/installs/installed.ts';
import { readPins } from '../../catalog/lockfile.ts';
import { listProjectAgents } from '../../catalog/project-agents.ts';
import { isAgentName } from '../../catalog/reference.ts';
import { listRegistries } from '../../catalog/registries/added.ts';
import type { Workspace } from '../../core/workspace.ts';

/** Bash types a name in unquoted, and a cloned project may hold any, so only plain ones are offered. */
function plainNames(...sources: (() => Iterable<string>)[]): string[] {
  const names = sources.flatMap((source) => {
    try {
      return [...source()];
    } catch {
      // The command that needs the damaged file will say what is wrong with it.
      return [];
    }
  });
  return [...new Set(names)].filter(isAgentName);
}

export function agentNames(workspace: Workspace): string[] {
  return plainNames(
    () => listProjectAgents(workspace).map(({ name }) => name),
    () => installedNames(workspace),
    () => readPins(workspace).keys(),
    bundledNames,
  );
}

export function registryNames(workspace: Workspace): string[] {
  return plainNames(() => listRegistries(workspace).map(({ name }) => name));
}
