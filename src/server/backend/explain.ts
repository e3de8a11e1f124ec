import { hideInDiff, type Redact } from '../../core/secrets/redactor.ts';
import { currentPlan } from '../../runners/local/resume.ts';
import { effectOf } from '../../tools/review/describe.ts';
import type { Services } from '../services.ts';
import type { ServedAgents } from './agents.ts';
import type { ServerParts } from './parts.ts';

/** By the agent's files as they are now, since those are what an approved call runs with. */
export function explaining(parts: ServerParts, agents: ServedAgents, redact: Redact): Services['explain'] {
  return async ({ run_id: id, agent: root }, { agent, tool: name, arguments: args }) => {
    const run = await parts.history.get(id);
    const plan = await (run ? currentPlan(parts, await parts.history.plan(id)) : agents.plan(root));
    const own = Object.values(plan.agents).filter((one) => one.name === agent);
    const tool = own.flatMap(({ tools }) => tools).find((one) => one.name === name);
    const { summary, diff } = await effectOf(name, tool, args, {
      workspace: { ...parts.workspace, cwd: run?.setup.cwd ?? parts.workspace.cwd },
      attachments: run?.setup.input.attachments ?? [],
      ownFiles: {},
      signal: new AbortController().signal,
    });
    return {
      summary: redact(summary),
      diff: diff && hideInDiff(redact(diff)),
      input_preview: run?.input_preview,
    };
  };
}
