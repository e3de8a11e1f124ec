// Connecting agents to the world: tools, and logins to their servers.
import { join } from 'node:path';
import { TOOL_LIBRARY_NAME } from '../../../config/tool-library.ts';
import { mapTexts } from '../../../core/json.ts';
import type { Redact } from '../../../core/secrets/redactor.ts';
import { variableOf } from '../../../core/variables.ts';
import { SILENT_REPORTER } from '../../../core/workspace.ts';
import { reviewTool } from '../../../plastes/review-tool.ts';
import { admit } from '../../../runners/admit.ts';
import { withTimeLimit } from '../../../tools/calling/limits.ts';
import { requiredVariables } from '../../../tools/calling/settings.ts';
import { wayToRun } from '../../../tools/review/describe.ts';
import { toolUsage, usageNamed, type ToolUsage } from '../../../tools/review/flagged.ts';
import { suggestStandIns } from '../../../tools/review/stand-in.ts';
import { addToolsFrom } from '../../../tools/sources/add-from.ts';
import type { ToolState } from '../../change-types.ts';
import type { Workshop } from '../../services.ts';
import type { ServedAgents } from '../agents.ts';
import { reportingTo, type ServerParts } from '../parts.ts';

/** An imported list may flag thousands. Those that agents use come first. */
const MAX_TOOLS = 200;
const LOGIN_SECONDS = 300;

type Tooling = Pick<Workshop, 'tools' | 'review' | 'addTools' | 'logIn'>;

export function tooling(parts: ServerParts, agents: ServedAgents, redact: Redact): Tooling {
  // The page asks again and again, and a broken file would be in the log each time.
  const workspace = { ...parts.workspace, reporter: SILENT_REPORTER };

  function stateOf({ tool, usedBy, standIns = [] }: ToolUsage): ToolState {
    const { name, description, parameters, ready, readOnly, library } = tool;
    const way = wayToRun(tool);
    return {
      name,
      description,
      parameters,
      ready,
      read_only: readOnly,
      runs: way && redact(way),
      unset: requiredVariables([library.definition]).filter(
        (variable) => !variableOf(workspace.env, variable),
      ),
      used_by: [...new Set(usedBy.map((user) => user.name))],
      suggestions: standIns.map((other) => ({ name: other.name, description: other.description })),
    };
  }

  return {
    async tools() {
      const usages = await toolUsage(workspace, parts.tools);
      const listed = usages
        .filter(({ tool, usedBy }) => !tool.ready || usedBy.length > 0)
        .slice(0, MAX_TOOLS);
      await suggestStandIns(listed, parts.tools, workspace);
      return listed.map(stateOf);
    },
    async review(name, { read_only: readOnly, try: trial, ...binding }, { reporter, signal }) {
      const usage = usageNamed(name, await toolUsage(workspace, parts.tools), workspace.project);
      const { tool, result } = await reviewTool(
        reportingTo(parts, reporter),
        usage,
        { ...binding, readOnly, trial },
        signal,
      );
      return {
        tool: tool && stateOf({ ...usage, tool }),
        result: result && { text: redact(result.text), is_error: result.isError === true },
      };
    },
    async addTools({ from, base_url: baseUrl, header, env }, { reporter, signal }) {
      const options = { baseUrl, header, env, library: join(workspace.project, TOOL_LIBRARY_NAME), signal };
      const { added, bound, skipped, unset } = await addToolsFrom(
        reportingTo(parts, reporter),
        from,
        options,
      );
      return mapTexts({ added, bound, skipped, unset }, redact);
    },
    async logIn(name, { server }, { reporter, signal }) {
      const [{ endpointsOf }, { hasOwnCredentials }, { logIn }] = await Promise.all([
        import('../../../tools/mcp/oauth/targets.ts'),
        import('../../../tools/mcp/oauth/access.ts'),
        import('../../../tools/mcp/oauth/login.ts'),
      ]);
      const plan = await admit(workspace, await agents.plan(name), {});
      const show = (url: URL): void => reporter.note(url.href);
      const names: string[] = [];
      for (const endpoint of endpointsOf(plan, server, workspace)) {
        const work = (limited: AbortSignal): Promise<boolean> =>
          logIn(endpoint, workspace, { show, signal: limited });
        if (!hasOwnCredentials(endpoint.server) && (await withTimeLimit(LOGIN_SECONDS, signal, work)))
          names.push(endpoint.name);
      }
      return { logged_in: names };
    },
  };
}
