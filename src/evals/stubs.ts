import type { Host } from '../core/host.ts';
import { interceptHost } from '../core/intercept.ts';
import { asText, type JsonObject } from '../core/json.ts';
import type { Plan } from '../core/plan.ts';
import type { ToolResult } from '../core/tool.ts';

/** A stubbed tool counts as ready and needs no setting, so an agent can be tested before its tools exist. */
export function withStubbedTools(plan: Plan, stubs: JsonObject): Plan {
  const agents = Object.values(plan.agents).map((agent) => {
    const tools = agent.tools.map((tool) =>
      Object.hasOwn(stubs, tool.name) ? { ...tool, ready: true, library: undefined } : tool,
    );
    return [agent.id, { ...agent, tools }] as const;
  });
  return { ...plan, agents: Object.fromEntries(agents) };
}

/** Answers for the stubbed tools and, unless writes are allowed, for every tool that is not read-only. */
export function stubbingHost(
  host: Host,
  stubs: JsonObject,
  allowWrites: boolean,
  stubbed: Set<string>,
): Host {
  return interceptHost(host, async (call, proceed) => {
    if (call.method !== 'callTool' && call.method !== 'approve') return proceed();
    const [{ tool, readOnly }] = call.args;
    const hasStub = Object.hasOwn(stubs, tool);
    if (!hasStub && (readOnly || allowWrites)) return proceed();
    if (call.method === 'approve') return true;
    stubbed.add(tool);
    const data = hasStub ? stubs[tool] : 'Done.';
    return { text: asText(data), data: typeof data === 'string' ? undefined : data } satisfies ToolResult;
  });
}
