import {
  CancellationScope,
  proxyLocalActivities,
  workflowInfo,
  type ActivityOptions,
} from '@temporalio/workflow';
import { MusterError } from '../../../core/errors.ts';
import type { RunEvent, Span } from '../../../core/events.ts';
import type { Host, ToolUse } from '../../../core/host.ts';
import type { ModelTraits } from '../../../core/model.ts';
import { agentOf, type PlannedAgent } from '../../../core/plan.ts';
import type { ToolResult } from '../../../core/tool.ts';
import type { Job, LocalActivities } from '../protocol.ts';
import type { Approvals } from './approvals.ts';
import { createDispatch, NO_TIME_LIMIT, noWorkerFinished, REPEATABLE, reportedError } from './dispatch.ts';
import type { StopScope } from './stop-scope.ts';

/** Temporal terminates a workflow at 51,200 events or 50 MB. The rest is room for the calls under way. */
const MAX_HISTORY = { events: 45_000, bytes: 35_000_000 };
/** A tool may keep its worker's thread busy for longer than a model does, and may have no second attempt. */
const TOOL_HEARTBEAT = '15 s';

const local = proxyLocalActivities<LocalActivities>({
  startToCloseTimeout: NO_TIME_LIMIT,
  retry: REPEATABLE.retry,
});

function historyIsFull(): MusterError | undefined {
  const { historyLength, historySize } = workflowInfo();
  if (historyLength < MAX_HISTORY.events && historySize < MAX_HISTORY.bytes) return undefined;
  const size = `${historyLength} events and ${Math.round(historySize / 1e6)} MB`;
  return new MusterError('limit_reached', `The run's history on Temporal is full, at ${size}.`, {
    hint: 'Split the work into the rows of a batch, each of which has a history of its own.',
  });
}

function isOnMcpServer(agent: PlannedAgent, name: string): boolean {
  const declared = agent.tools.find((tool) => tool.name === name);
  return !declared || declared.library?.definition.mcp !== undefined;
}

function workerLost({ tool, readOnly }: ToolUse, isPinned: boolean): MusterError {
  const doubt = readOnly ? '' : ' It may have had its effect, so it was not repeated.';
  const hint = readOnly ? 'Run it again.' : 'Check what the tool did before you run this again.';
  return isPinned
    ? new MusterError('mcp_failed', `The worker with the MCP server of ${tool} was lost.${doubt}`, { hint })
    : new MusterError('tool_failed', `The worker that ran ${tool} was lost.${doubt}`, { hint });
}

/** The host whose calls are activities. */
export function createWorkflowHost(
  { plan, input, setting, approveAll }: Job,
  root: StopScope,
  approvals: Approvals,
  emit: (event: RunEvent) => void,
): Host {
  const dispatch = createDispatch(setting);
  const traits = new Map<string, Promise<ModelTraits>>();
  let mcpQueue: Promise<string> | undefined;

  /** For an answer that the whole run shares, which one member's deadline must not take from the others. */
  const shared = <T>(work: () => Promise<T>): Promise<T> => CancellationScope.nonCancellable(work);

  async function callTool(span: Span, use: ToolUse): Promise<ToolResult> {
    const agent = agentOf(plan, use.agent);
    const isPinned = isOnMcpServer(agent, use.tool);
    const options: ActivityOptions = {
      heartbeatTimeout: TOOL_HEARTBEAT,
      retry: use.readOnly ? REPEATABLE.retry : { maximumAttempts: 1 },
    };
    if (isPinned) {
      // A server may keep state between calls, so all of a run's go to one worker.
      options.taskQueue = await (mcpQueue ??= shared(() => local.ownQueue()));
      options.scheduleToStartTimeout = TOOL_HEARTBEAT;
    }
    try {
      return await dispatch('callTool', span, { agent, use, attachments: input.attachments }, options);
    } catch (error) {
      throw reportedError(error) ?? workerLost(use, isPinned);
    }
  }

  function hostIn(scope: StopScope): Host {
    function stopIfFull(): void {
      const full = historyIsFull();
      if (full) root.stop(full);
    }
    function ask<T>(work: () => Promise<T>): Promise<T> {
      stopIfFull();
      return scope.run(() =>
        work().catch((error: unknown) => {
          throw error instanceof MusterError ? error : (reportedError(error) ?? noWorkerFinished(error));
        }),
      );
    }

    return {
      describeModel: (_span, choices) =>
        ask(() => {
          const key = JSON.stringify(choices);
          const known = traits.get(key) ?? shared(() => local.describeModel(setting, choices));
          traits.set(key, known);
          return known;
        }),
      callModel: (span, call) => ask(() => dispatch('callModel', span, { call }, REPEATABLE)),
      nearness: (span, text, topics) => ask(() => dispatch('nearness', span, { text, topics }, REPEATABLE)),
      listTools: (span, id) =>
        ask(() => dispatch('listTools', span, { agent: agentOf(plan, id) }, REPEATABLE)),
      callTool: (span, use) => ask(() => callTool(span, use)),
      approve: (span, { agent, tool, args }) =>
        ask(async () => approveAll || approvals.ask({ span, agent: agentOf(plan, agent).name, tool, args })),
      withDeadline(seconds, expired, work) {
        stopIfFull();
        return scope.within(seconds, expired, (inner) => work(hostIn(inner)));
      },
      emit,
      now: () => Date.now(),
    };
  }
  return hostIn(root);
}
