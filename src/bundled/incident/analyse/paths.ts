import { getOrAdd, groupBy } from '../collections.ts';
import type { Template } from '../store/logs.ts';
import type { Span } from '../store/spans.ts';
import type { Request, Visit } from './requests.ts';
import { canonical } from './templates.ts';

/** Something that a service does while it handles a request. Equal steps are one object. */
export type Step = { id: number } & (
  | { type: 'log'; template: Template }
  | { type: 'call'; callee: string; operation: string }
  | { type: 'span' | 'failure'; operation: string }
);

/** The visits of one handler that took the same steps. Those of one request share its input, so they count once. */
export interface Path {
  handler: string;
  steps: Set<Step>;
  hasLogs: boolean;
  /** How many normal requests took it. */
  normal: number;
  /** When each request of the incident took it. */
  times: number[];
  /** In the incident. */
  visits: Visit[];
}

/** A handler is an operation by which a service is entered. */
export function pathsByHandler(requests: Request[]): Path[][] {
  const known = new Map<string | Template, Step>();
  const paths = new Map<string, Path>();
  for (const { period, visits, hasLogs } of requests) {
    if (!period) continue;
    const counted = new Set<Path>();
    for (const visit of visits) {
      const [handler, steps] = [handlerOf(visit.entry), stepsOf(visit, known)];
      const ids = Array.from(steps, ({ id }) => id).sort((a, b) => a - b);
      const path = getOrAdd(paths, `${handler}\n${hasLogs}\n${ids.join()}`, () => ({
        handler,
        steps,
        hasLogs,
        normal: 0,
        times: [],
        visits: [],
      }));
      if (period === 'incident') path.visits.push(visit);
      if (counted.has(path)) continue;
      counted.add(path);
      if (period === 'normal') path.normal++;
      else path.times.push(visit.entry.start);
    }
  }
  return [...groupBy(paths.values(), ({ handler }) => handler).values()];
}

function stepsOf({ entry, nodes, callees }: Visit, known: Map<string | Template, Step>): Set<Step> {
  const steps = new Set<Step>();
  const take = (key: string | Template, create: (id: number) => Step): void => {
    steps.add(getOrAdd(known, key, () => create(known.size)));
  };
  for (const { span } of nodes) {
    const { operation, failed, logs = [] } = span;
    if (span !== entry) take(operation, (id) => ({ id, type: 'span', operation }));
    if (failed) take(`failure\n${operation}`, (id) => ({ id, type: 'failure', operation }));
    for (const template of logs.map(canonical)) take(template, (id) => ({ id, type: 'log', template }));
  }
  for (const { entry: called } of callees) {
    take(`call\n${handlerOf(called)}`, (id) => ({
      id,
      type: 'call',
      callee: called.service,
      operation: called.operation,
    }));
  }
  return steps;
}

function handlerOf({ service, operation }: Span): string {
  return `${service}\n${operation}`;
}
