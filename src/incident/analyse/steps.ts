import { getOrAdd, groupBy, maxBy } from '../collections.ts';
import type { Template } from '../store/logs.ts';
import type { Span } from '../store/spans.ts';
import type { Request, Visit } from './requests.ts';
import { certainty, ratioOf, type Rate } from './statistics.ts';
import { canonical } from './templates.ts';

const MIN_NORMAL_VISITS = 3;
/** A step belongs with another when it comes with it in this share of normal visits. */
const NEARLY_ALWAYS = 0.9;
const MAX_STEPS_A_HANDLER = 200;

/** Something that a service does while it handles a request. */
export type Step =
  | { type: 'log'; template: Template }
  | { type: 'call'; callee: string; operation: string }
  | { type: 'span' | 'failure'; operation: string };

/** A step that a handler stopped taking, or a failure that it began to have. */
export interface Deviation {
  change: 'stopped' | 'began';
  step: Step;
  normal: Rate;
  now: Rate;
  /** The incident's visits that deviate. */
  visits: Visit[];
  strength: number;
}

/** The visits of one handler that took the same steps. */
interface Path {
  steps: Set<Step>;
  hasLogs: boolean;
  normal: Visit[];
  incident: Visit[];
}

/**
 * Compares what each handler does now with what it did. Counting per visit makes it blind to the mix of
 * traffic, and lets it see a fault that logs no error and only cuts the work short.
 */
export function findDeviations(requests: Request[]): { deviations: Deviation[]; judged: Set<Template> } {
  const judged = new Set<Template>();
  const deviations = pathsByHandler(requests).flatMap((paths) => {
    const usual = new Set(paths.filter(({ normal }) => normal.length > 0).flatMap(({ steps }) => [...steps]));
    const all = [...new Set(paths.flatMap(({ steps }) => [...steps]))];
    for (const step of all)
      if (step.type === 'log' && paths.some(({ normal }) => normal.length > 0)) judged.add(step.template);
    // A visit that shares nothing with the known ones is another kind of request under the same name.
    const comparable = paths.filter(
      ({ steps }) => steps.size === 0 || [...steps].some((step) => usual.has(step) || isTrouble(step)),
    );
    const anchors = [
      undefined,
      ...[...usual].filter((step) => !isTrouble(step)).slice(0, MAX_STEPS_A_HANDLER),
    ];
    const stopped = anchors.flatMap((step) =>
      step
        ? (maxBy(
            anchors.flatMap((anchor) => stoppedWith(comparable, step, anchor) ?? []),
            (found) => found.strength,
          ) ?? [])
        : [],
    );
    return [...stopped, ...all.filter(isTrouble).map((step) => compare(paths, 'began', step))];
  });
  return { deviations: deviations.filter(({ strength }) => strength > 0), judged };
}

function isTrouble(step: Step): boolean {
  return step.type === 'failure' || (step.type === 'log' && step.template.level !== 'info');
}

/** One name may cover many kinds of request, so a step is also looked for beside each step that it normally goes with. */
function stoppedWith(paths: Path[], step: Step, anchor: Step | undefined): Deviation | undefined {
  if (anchor === step) return undefined;
  const [normal, now] = ratesOf(
    anchor ? paths.filter(({ steps }) => steps.has(anchor)) : paths,
    'stopped',
    step,
  );
  if (normal.of < MIN_NORMAL_VISITS || ratioOf(normal) > 1 - NEARLY_ALWAYS || now.hits === 0)
    return undefined;
  return compare(anchor ? paths.filter(({ steps }) => steps.has(anchor)) : paths, 'stopped', step);
}

function deviates({ steps, hasLogs }: Path, change: Deviation['change'], step: Step): boolean | undefined {
  return step.type === 'log' && !hasLogs ? undefined : steps.has(step) === (change === 'began');
}

function ratesOf(paths: Path[], change: Deviation['change'], step: Step): [normal: Rate, now: Rate] {
  const [normal, now] = [
    { hits: 0, of: 0 },
    { hits: 0, of: 0 },
  ];
  for (const path of paths) {
    const hit = deviates(path, change, step);
    if (hit === undefined) continue;
    normal.of += path.normal.length;
    now.of += path.incident.length;
    normal.hits += hit ? path.normal.length : 0;
    now.hits += hit ? path.incident.length : 0;
  }
  return [normal, now];
}

function compare(paths: Path[], change: Deviation['change'], step: Step): Deviation {
  const [normal, now] = ratesOf(paths, change, step);
  const rise = ratioOf(now) - ratioOf(normal);
  const isWarning = change === 'began' && step.type === 'log' && step.template.level === 'warning';
  const unusual = rise > 0 ? rise / ratioOf(now) : 0;
  const strength =
    certainty(normal, now) * unusual * (0.55 + 0.45 * Math.sqrt(Math.max(0, rise))) * (isWarning ? 0.8 : 1);
  const visits = paths.flatMap((path) => (deviates(path, change, step) ? path.incident : []));
  return { change, step, normal, now, visits, strength };
}

function pathsByHandler(requests: Request[]): Path[][] {
  const known = new Map<string | Template, { step: Step; id: number }>();
  const intern = (key: string | Template, step: Step): { step: Step; id: number } =>
    getOrAdd(known, key, () => ({ step, id: known.size }));
  const paths = new Map<string, Path & { handler: string }>();

  for (const { period, visits, hasLogs } of requests) {
    if (!period) continue;
    for (const visit of visits) {
      const taken = new Set<{ step: Step; id: number }>();
      for (const { span } of visit.nodes) {
        const { operation } = span;
        if (span !== visit.entry) taken.add(intern(`span ${operation}`, { type: 'span', operation }));
        if (span.failed) taken.add(intern(`failure ${operation}`, { type: 'failure', operation }));
        for (const template of span.logs?.map(canonical) ?? [])
          taken.add(intern(template, { type: 'log', template }));
      }
      for (const { entry } of visit.callees) {
        taken.add(
          intern(`call ${handlerOf(entry)}`, {
            type: 'call',
            callee: entry.service,
            operation: entry.operation,
          }),
        );
      }
      const handler = handlerOf(visit.entry);
      const key = `${handler}\n${hasLogs}\n${[...taken]
        .map(({ id }) => id)
        .sort((a, b) => a - b)
        .join()}`;
      const create = (): Path & { handler: string } => ({
        handler,
        hasLogs,
        steps: new Set([...taken].map(({ step }) => step)),
        normal: [],
        incident: [],
      });
      getOrAdd(paths, key, create)[period].push(visit);
    }
  }
  return [...groupBy(paths.values(), ({ handler }) => handler).values()];
}

function handlerOf({ service, operation }: Span): string {
  return `${service}\n${operation}`;
}
