import { denialOf } from './deny.ts';
import type { CallResult } from './material.ts';
import { MusterError } from '../core/errors.ts';
import type { ToolUse } from '../core/host.ts';
import type { JsonObject } from '../core/json.ts';
import type { PlannedAgent } from '../core/plan.ts';
import type { ToolInfo, ToolResult } from '../core/tool.ts';
import type { Scope } from './scope.ts';

const EXIT_LOOP = 'exit_loop';

/** The call itself, between its two events. */
export async function callTool({ host, span }: Scope, use: ToolUse): Promise<ToolResult> {
  const { tool, args, readOnly } = use;
  host.emit({ type: 'tool_started', span, tool, args, readOnly });
  const result = await host.callTool(span, use);
  host.emit({ type: 'tool_finished', span, tool, result });
  return result;
}

/** Every tool call passes here, so none that writes or executes can miss its approval. */
export async function useTool(
  scope: Scope,
  agent: PlannedAgent,
  { name: tool, readOnly }: ToolInfo,
  args: JsonObject,
): Promise<CallResult> {
  const { host, span } = scope;
  const use = { agent: agent.id, tool, args, readOnly };
  const decision = readOnly || (await host.approve(span, use));
  if (decision !== true) {
    host.emit({ type: 'tool_declined', span, tool, args, ...(decision && { reason: decision.declined }) });
    const text = `The user declined this call of ${tool}, so it did not run.`;
    if (decision === false) return { text, isError: true, gist: 'declined' };
    return { text: `${text} Their reason: ${decision.declined}`, isError: true, gist: decision };
  }
  const result = await callTool(scope, use);
  if (tool === EXIT_LOOP && scope.sequence) scope.sequence.ended = true;
  return result;
}

/** For a tool that the agent's file runs by itself. There is no model to tell, so a failure is thrown. */
export async function useDeclaredTool(
  scope: Scope,
  agent: PlannedAgent,
  name: string,
  args: JsonObject,
): Promise<ToolResult> {
  const tool = agent.tools.find((declared) => declared.name === name);
  if (!tool?.ready) {
    throw new MusterError('tool_unavailable', `${agent.name} needs the tool ${name}, which needs review.`, {
      remedy: { action: 'review_tools' },
    });
  }
  const denial = denialOf(scope, tool, args);
  if (denial) {
    throw new MusterError('tool_unavailable', denial, {
      hint: `${agent.name} runs it by itself, so take it out of that agent, or out of the rule.`,
    });
  }
  const result = await useTool(scope, agent, tool, args);
  if (!result.isError) return result;
  throw new MusterError('tool_failed', `${name} failed: ${result.text}`, {
    remedy: {
      action: 'attach_file',
      note: `Check the input and the files against what ${agent.name} expects.`,
    },
  });
}
