// Folds a run's events into the tree of its agents, members, model calls and tool calls.
import { costOf, type Prices } from '../core/cost.ts';
import { lineageOf, parentOf } from '../replay/entries.ts';
import type { ErrorData } from '../core/errors.ts';
import type { RunEvent, Span } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { ModelReply, Usage } from '../core/model.ts';
import type { StoredEvent } from './records.ts';

export interface RunNode {
  span: Span;
  kind: 'agent' | 'panel' | 'sequence' | 'member' | 'model' | 'tool';
  name: string;
  status: 'completed' | 'failed' | 'declined' | 'unfinished';
  /** Milliseconds since 1970. The time between a stop and its resumption is left out. */
  start: number;
  duration_ms: number;
  /** With all below it. */
  usage: Usage;
  /** Absent unless every model that it used has a price. */
  cost?: number;
  /** Why a `when` rule chose a sub-agent, or none. */
  route?: string;
  args?: JsonObject;
  /** A tool's text, or an agent's output. */
  result?: unknown;
  reply?: ModelReply;
  error?: ErrorData;
  children: RunNode[];
}

type Opening = Pick<RunNode, 'kind' | 'name' | 'args'>;
type Closing = Pick<RunNode, 'result' | 'reply' | 'error'>;

function openingIn(event: RunEvent): Opening | undefined {
  switch (event.type) {
    case 'agent_started':
      return { kind: event.kind, name: event.agent };
    case 'member_started':
      return { kind: 'member', name: event.member };
    case 'model_started':
      return { kind: 'model', name: event.model };
    case 'tool_started':
    case 'tool_declined':
      return { kind: 'tool', name: event.tool, args: event.args };
    default:
      return undefined;
  }
}

function closingIn(event: RunEvent): Closing | undefined {
  switch (event.type) {
    case 'agent_finished':
      return { result: event.output, error: event.error };
    case 'member_finished':
      return { error: event.report.cause };
    case 'model_finished':
      return { reply: event.reply };
    case 'tool_finished': {
      const { text, isError } = event.result;
      return isError ? { error: { code: 'tool_failed', message: text } } : { result: text };
    }
    default:
      return undefined;
  }
}

/** Adds up usage and cost, and ends what never finished when its parent ended. */
function settle(node: RunNode, parentEnd: number, prices: Prices): void {
  if (node.status === 'unfinished') node.duration_ms = Math.max(0, parentEnd - node.start);
  if (node.reply) {
    node.usage = node.reply.usage;
    node.cost = costOf(node.name, node.usage, prices);
  }
  for (const child of node.children) settle(child, node.start + node.duration_ms, prices);
  const spenders = node.children.filter(({ usage }) => usage.input_tokens + usage.output_tokens > 0);
  for (const { usage } of spenders) {
    node.usage.input_tokens += usage.input_tokens;
    node.usage.output_tokens += usage.output_tokens;
  }
  if (spenders.length > 0 && spenders.every(({ cost }) => cost !== undefined)) {
    node.cost = spenders.reduce((sum, { cost = 0 }) => sum + cost, 0);
  }
}

export function buildTree(
  events: Pick<StoredEvent, 'at' | 'event'>[],
  prices: Prices = {},
): RunNode | undefined {
  const nodes = new Map<Span, RunNode>();
  /** Agents that a resumption walks through again. They keep the time that their work took. */
  const revisited = new Set<Span>();
  let pause = 0;
  let now = 0;

  function open(span: Span, opening: Opening): void {
    const known = nodes.get(span);
    const isCall = opening.kind === 'model' || opening.kind === 'tool';
    const fresh = { status: 'unfinished', result: undefined, reply: undefined, error: undefined } as const;
    if (known?.status === 'completed' && !isCall) {
      revisited.add(span);
    } else if (known) {
      Object.assign(known, opening, fresh, isCall && { start: now });
    } else {
      const usage = { input_tokens: 0, output_tokens: 0 };
      const node: RunNode = { span, ...opening, ...fresh, start: now, duration_ms: 0, usage, children: [] };
      // A tool's span lies under the model call that asked for it, but it is the agent that runs it.
      const above = lineageOf(parentOf(span)).map((ancestor) => nodes.get(ancestor));
      above.find((ancestor) => ancestor && ancestor.kind !== 'model')?.children.push(node);
      nodes.set(span, node);
    }
  }

  for (const { at, event } of events) {
    const isResumption = event.type === 'agent_started' && event.via === 'root' && nodes.size > 0;
    if (isResumption) pause = at - now;
    now = at - pause;
    const opening = openingIn(event);
    if (opening) open(event.span, opening);
    const node = nodes.get(event.span);
    const closing = closingIn(event);
    if (node && closing) {
      const duration_ms = revisited.has(node.span) ? node.duration_ms : now - node.start;
      Object.assign(node, closing, { duration_ms, status: closing.error ? 'failed' : 'completed' });
    }
    if (node && event.type === 'tool_declined') node.status = 'declined';
    if (node && event.type === 'routed') node.route = event.reason;
  }
  const [root] = nodes.values();
  if (root) settle(root, now, prices);
  return root;
}
