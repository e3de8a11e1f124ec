import type { SubAgentConfig } from '../core/agent-config.ts';
import { bareAgent, type ModelAgent } from '../core/plan.ts';
import type { Tool } from '../core/tool.ts';

/** An agent may work for much longer than a tool. */
const TIMEOUT_SECONDS = 600;

/**
 * A remote A2A agent is planned as an agent whose one tool makes the call. The address stands where an HTTP
 * tool's does, so its variables are checked, its secrets hidden and consent asked in the same way.
 */
export function planRemote(
  entry: SubAgentConfig,
  url: string,
  parent: { id: string; file: string },
): ModelAgent {
  const { name, description = '', headers } = entry;
  const { file } = parent;
  const tool: Tool = {
    name,
    description,
    parameters: { type: 'object', properties: { task: { type: 'string' } }, required: ['task'] },
    readOnly: false,
    ready: true,
    protocol: 'a2a',
    library: { file, definition: { description, http: { url, headers }, timeout_seconds: TIMEOUT_SECONDS } },
  };
  return bareAgent({
    id: `${parent.id}#remote:${name}`,
    name,
    description,
    file,
    remote: true,
    tools: [tool],
  });
}
