// The servers of an agent that can have a login.
import { MusterError } from '../../../core/errors.ts';
import { agentOf, agentsFrom, toolsOf, type Plan } from '../../../core/plan.ts';
import type { RemoteServer } from '../../../core/tool.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { expandedEndpoint, type RemoteEndpoint } from '../endpoint.ts';

export interface Named {
  name: string;
  server: RemoteServer;
}

/** A tool that needs review is left out: it cannot run, and consent does not cover it. */
function remoteServersOf(plan: Plan): Named[] {
  const declared = agentsFrom(plan, agentOf(plan)).flatMap((agent) =>
    agent.kind === 'agent' ? Object.entries(agent.mcpServers) : [],
  );
  const ofTools = toolsOf(plan).map(
    ({ name, ready, library }) => [name, ready ? library?.definition.mcp : undefined] as const,
  );
  return [...declared, ...ofTools].flatMap(([name, server]) =>
    server && 'url' in server ? { name, server } : [],
  );
}

function chosenFrom(plan: Plan, wanted: string | undefined): Named[] {
  const all = remoteServersOf(plan);
  // Several agents may declare the same one.
  const distinct = new Map(all.map((named) => [JSON.stringify(named), named]));
  const chosen = [...distinct.values()].filter(({ name }) => wanted === undefined || name === wanted);
  if (chosen.length > 0) return chosen;
  const names = [...new Set(all.map(({ name }) => name))].join(', ');
  const message = `${agentOf(plan).name} has no remote MCP server${wanted ? ` named ${wanted}` : ''}.`;
  throw new MusterError('usage', message, {
    hint: names ? `It has: ${names}.` : 'Only a server with a url can have a login.',
  });
}

export function endpointOf(named: Named, { env, cwd }: Workspace): RemoteEndpoint {
  const endpoint = expandedEndpoint({ ...named, folder: cwd }, env);
  if (URL.canParse(endpoint.server.url)) return endpoint;
  throw new MusterError('invalid_input', `The url of the MCP server ${named.name} is not a valid address.`, {
    hint: 'Write it in full, such as https://example.com/mcp.',
  });
}

/** With no name `wanted`, all of them. */
export function endpointsOf(plan: Plan, wanted: string | undefined, workspace: Workspace): RemoteEndpoint[] {
  return chosenFrom(plan, wanted).map((named) => endpointOf(named, workspace));
}
