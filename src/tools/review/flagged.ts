// Finds the tools that cannot run yet, and the agents that are waiting for them.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readAgentFile } from '../../config/agent-file.ts';
import { TOOL_LIBRARY_NAME } from '../../config/tool-library.ts';
import type { AgentConfig } from '../../core/agent-config.ts';
import { MusterError } from '../../core/errors.ts';
import { suggest } from '../../core/suggest.ts';
import type { Tool } from '../../core/tool.ts';
import type { Workspace } from '../../core/workspace.ts';
import { linkTarget, statIfPresent } from '../../system/files.ts';
import type { ToolIndex } from '../library/tool-index.ts';

export type LibraryTool = Tool & Required<Pick<Tool, 'library'>>;

export interface ToolUsage {
  tool: LibraryTool;
  usedBy: { name: string; file: string }[];
  /** The agent files with a `deny` rule on it. They may stand above those that use it. */
  ruledIn: string[];
  /** For one that cannot run: tools that can, and may do its job. */
  standIns?: Tool[];
}

const MAX_DEPTH = 4;

function agentFilesIn(folder: string, depth = 0): string[] {
  if (depth > MAX_DEPTH || !statIfPresent(folder)?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules' && name !== TOOL_LIBRARY_NAME)
    .sort()
    .flatMap((name) =>
      /\.(ya?ml|json|md)$/i.test(name) ? [join(folder, name)] : agentFilesIn(join(folder, name), depth + 1),
    );
}

function toolNamesOf(config: AgentConfig): string[] {
  if (config.kind === 'sequence') return [];
  if (config.kind !== 'panel') return [...(config.tools ?? []), ...(config.prefetch ?? [])];
  const members = config.members.flatMap((member) => (typeof member === 'string' ? [] : (member.tool ?? [])));
  return [...(config.signals ?? []), ...members];
}

function withInnerAgents(config: AgentConfig): AgentConfig[] {
  return [config, ...(config.agents ?? []).flatMap(withInnerAgents)];
}

/** Every library tool that the project or one of its agents can see, the most used first. */
export async function toolUsage(workspace: Workspace, toolIndex: ToolIndex): Promise<ToolUsage[]> {
  const usages = new Map<string, ToolUsage>();
  const usageOf = (tool: Tool | undefined): ToolUsage | undefined => {
    if (!tool?.library) return undefined;
    const key = `${tool.name} ${tool.library.file}`;
    if (!usages.has(key))
      usages.set(key, { tool: { ...tool, library: tool.library }, usedBy: [], ruledIn: [] });
    return usages.get(key);
  };
  toolIndex.all().forEach(usageOf);

  for (const file of [workspace.project, workspace.home].flatMap((root) =>
    agentFilesIn(join(root, 'agents')),
  )) {
    try {
      const { config } = await readAgentFile(file);
      for (const agent of config ? withInnerAgents(config) : []) {
        for (const name of (agent.deny ?? []).flatMap((rule) => /[\w-]+/.exec(rule)?.[0] ?? []))
          usageOf(toolIndex.find(name, dirname(linkTarget(file))))?.ruledIn.push(file);
        for (const name of new Set(toolNamesOf(agent))) {
          usageOf(toolIndex.find(name, dirname(linkTarget(file))))?.usedBy.push({ name: agent.name, file });
        }
      }
    } catch (error) {
      // One agent with a broken library of its own must not stop the review of the others.
      if (!(error instanceof MusterError)) throw error;
      workspace.reporter.warn(error.message);
    }
  }
  return [...usages.values()].sort((a, b) => b.usedBy.length - a.usedBy.length);
}

/** Several libraries may hold the name. One that needs review comes first, then the one nearest to the user. */
export function usageNamed(name: string, usages: ToolUsage[], cwd: string): ToolUsage {
  const named = usages.filter(({ tool }) => tool.name === name);
  const flagged = named.filter(({ tool }) => !tool.ready);
  const candidates = flagged.length > 0 ? flagged : named;
  const [found] = [...candidates.filter(({ tool }) => dirname(tool.library.file) === cwd), ...candidates];
  if (found) return found;
  const meant = suggest(
    name,
    usages.map(({ tool }) => tool.name),
  );
  throw new MusterError('usage', `No tool library has a tool ${name}.`, {
    hint: meant ? `Did you mean ${meant}?` : 'See `muster tools list`.',
  });
}
