import { getOrAdd } from '../collections.ts';
import type { Span } from '../store/spans.ts';
import type { Period, Split } from './periods.ts';

/** A span in its tree. */
export interface SpanNode {
  span: Span;
  parent?: SpanNode;
  /** In order of start. */
  children: SpanNode[];
}

/** One service's part in one request: the span that it was entered by, and its own spans under that. */
export interface Visit {
  entry: Span;
  nodes: SpanNode[];
  caller: Visit | undefined;
  callees: Visit[];
}

export interface Request {
  period: Period | undefined;
  isBaseline: boolean;
  /** Callers come before their callees. */
  visits: Visit[];
  /** Whether any log line carries its id. If none does, its logs were not collected. */
  hasLogs: boolean;
}

/** Who calls whom. */
export type CallGraph = Map<string, Set<string>>;

export function toRequests(traces: Span[][], split: Split): Request[] {
  return traces.flatMap((spans) => {
    const visits = visitsOf(spans);
    const root = visits[0]?.entry;
    if (!root) return [];
    const { isBaseline, start } = root;
    return [
      {
        period: split.periodOf(start, isBaseline),
        isBaseline,
        visits,
        hasLogs: spans.some(({ logs }) => logs),
      },
    ];
  });
}

function visitsOf(spans: Span[]): Visit[] {
  const nodes = new Map<string, SpanNode>();
  // Exports that overlap hold a span twice.
  for (const span of spans) if (!nodes.has(span.id)) nodes.set(span.id, { span, children: [] });
  const visits: Visit[] = [];
  const enter = (node: SpanNode, caller?: Visit): void => {
    const visit = { entry: node.span, nodes: [node], caller, callees: [] };
    caller?.callees.push(visit);
    visits.push(visit);
  };
  for (const node of [...nodes.values()].sort((a, b) => a.span.start - b.span.start)) {
    const parent = nodes.get(node.span.parent);
    node.parent = parent === node ? undefined : parent;
    if (node.parent) node.parent.children.push(node);
    else enter(node);
  }
  // Both lists grow while they are walked, which needs no stack however deep the trace is.
  for (const visit of visits) {
    for (const { children } of visit.nodes) {
      for (const child of children) {
        if (child.span.service === visit.entry.service) visit.nodes.push(child);
        else enter(child, visit);
      }
    }
  }
  return visits;
}

export function callGraphOf(requests: Request[]): CallGraph {
  const graph: CallGraph = new Map();
  for (const { entry, nodes, callees } of requests.flatMap(({ visits }) => visits)) {
    const called = getOrAdd(graph, entry.service, () => new Set());
    for (const callee of callees) called.add(callee.entry.service);
    for (const { span, children } of nodes) {
      if (span.peer && span.peer !== entry.service && children.length === 0) called.add(span.peer);
    }
  }
  return graph;
}

export function endOf({ start, duration }: Span): number {
  return start + duration;
}
