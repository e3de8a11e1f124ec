import { relative } from 'node:path';
import type { Plan } from '../core/plan.ts';
import { mapTexts } from '../core/secrets.ts';
import type { Workspace } from '../core/workspace.ts';
import { isInside } from '../system/files.ts';
import { hashOf } from './run-batch.ts';

/**
 * Tells whether stored results came from this agent. It stays the same when the project moves, and when a
 * release rewords a built-in tool or changes how a bundled agent steers an embedded model.
 */
export function agentHash({ agents }: Plan, { project, home }: Workspace): string {
  const withoutFolder = (text: string): string => {
    const folder = [home, project].find((root) => text.startsWith(root) && isInside(root, text));
    return folder ? relative(folder, text).replaceAll('\\', '/') : text;
  };
  const described = Object.values(agents).map((agent) => ({
    ...agent,
    callFirst: undefined,
    reminder: undefined,
    tools: agent.tools.map((tool) => (tool.library ? tool : tool.name)),
  }));
  return hashOf(mapTexts(described, withoutFolder));
}
