// The names that only the disk knows. Nothing here parses an agent, writes a file or makes a request.
import { bundledNames } from '../../resolver/names/bundled.ts';
import { installedNames } from '../../resolver/installs/installed.ts';
import { readPins } from '../../resolver/installs/lockfile.ts';
import { listProjectAgents } from '../../resolver/names/project-agents.ts';
import { isAgentName } from '../../resolver/names/reference.ts';
import { listRegistries } from '../../resolver/registries/added.ts';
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
