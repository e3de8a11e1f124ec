import { groupBy, maxBy } from '../collections.ts';
import type { Template } from '../store/logs.ts';
import { pathsByHandler, type Path, type Step } from './paths.ts';
import type { Request, Visit } from './requests.ts';
import { certainty, quantile, ratioOf, saturate, type Rate } from './statistics.ts';
import { canonical } from './templates.ts';

const MIN_NORMAL_REQUESTS = 3;
/** A step belongs with another when it comes with it in this share of normal requests. */
const NEARLY_ALWAYS = 0.9;
const MAX_STEPS_A_HANDLER = 100;
/** The most that an error is worth just for being new, and what a warning is worth beside an error. */
const NOVELTY = 0.6;
const WARNING = 0.8;

/** Healthy systems have bursts of failures that pass within seconds. This is what the shortest is worth. */
const BLIP = 0.5;
const LASTING_MS = 60_000;
const HANDLES_ERRORS = /error|exception|fallback|rollback/i;

type Change = 'stopped' | 'began';

/** A step that a handler stopped taking, or a failure that it began to have. */
interface Departure {
  change: Change;
  step: Step;
  normal: Rate;
  now: Rate;
  /** The incident's visits that deviate. */
  visits: Visit[];
  strength: number;
}

export interface Deviation extends Departure {
  /** The warnings and errors that most of its visits logged. */
  problems: Template[];
  /** Whether those errors are common in normal times too. */
  isFamiliar: boolean;
}

/**
 * Compares what each handler does now with what it did. Counting per visit makes it blind to the mix of
 * traffic, and lets it see a fault that logs no error and only cuts the work short. `judged` holds the log
 * templates that it has weighed in this way.
 */
export function findDeviations(
  requests: Request[],
  familiar: Set<Template>,
): { deviations: Deviation[]; judged: Set<Template> } {
  const judged = new Set<Template>();
  const routine = new Set<Template>();
  const departures = pathsByHandler(requests).flatMap((paths) => {
    const usual = new Set(paths.filter(({ normal }) => normal > 0).flatMap(({ steps }) => [...steps]));
    const all = [...new Set(paths.flatMap(({ steps }) => [...steps]))];
    for (const step of all) if (step.type === 'log' && usual.size > 0) judged.add(step.template);
    // A visit that shares nothing with the known ones is another kind of request under the same name.
    const comparable = paths.filter(
      ({ steps }) => steps.size === 0 || [...steps].some((step) => usual.has(step) || isTrouble(step)),
    );
    for (const step of usual) {
      if (step.type === 'log' && ratioOf(ratesOf(paths, 'began', step)[0]) >= NEARLY_ALWAYS)
        routine.add(step.template);
    }
    const stopped = stoppedAmong(
      comparable,
      [...usual].filter((step) => !isTrouble(step)).slice(0, MAX_STEPS_A_HANDLER),
    );
    return [...stopped, ...all.filter(isTrouble).map((step) => compare(paths, 'began', step))];
  });
  const deviations = departures
    .filter(({ strength }) => strength > 0)
    .map((departure) => {
      const problems = problemsIn(departure.visits);
      // An error that this handler always logs says nothing about what changed in it.
      const errors = problems.filter((template) => template.level !== 'warning' && !routine.has(template));
      const isFamiliar = errors.length > 0 && errors.every((template) => familiar.has(template));
      return { ...departure, problems, isFamiliar };
    });
  return { deviations, judged };
}

function problemsIn(visits: Visit[]): Template[] {
  const logged = visits.flatMap(({ nodes }) => nodes.flatMap(({ span }) => span.logs ?? []));
  return [...groupBy(logged, canonical)]
    .filter(([{ level }, times]) => level !== 'info' && times.length > visits.length / 2)
    .map(([template]) => template);
}

function isTrouble(step: Step): boolean {
  if (step.type === 'span') return HANDLES_ERRORS.test(step.operation);
  return step.type === 'failure' || (step.type === 'log' && step.template.level !== 'info');
}

/** One name may cover many kinds of request, so a step is also looked for beside each step that it normally goes with. */
function stoppedAmong(paths: Path[], usual: Step[]): Departure[] {
  const contexts = [paths, ...usual.map((anchor) => paths.filter(({ steps }) => steps.has(anchor)))];
  const stopped = usual.flatMap((step) => {
    const found = contexts.flatMap((context) => {
      const [normal, now] = ratesOf(context, 'stopped', step);
      const isRule = normal.of >= MIN_NORMAL_REQUESTS && ratioOf(normal) <= 1 - NEARLY_ALWAYS;
      return isRule && ratioOf(now) > ratioOf(normal) ? compare(context, 'stopped', step) : [];
    });
    return maxBy(found, ({ strength }) => strength) ?? [];
  });
  // Work that is cut short misses many steps at once, which is one fact.
  const facts = groupBy(stopped, ({ step, now }) => `${step.type === 'call'} ${now.hits}`);
  return [...facts.values()].flatMap((alike) => maxBy(alike, ({ strength }) => strength) ?? []);
}

function deviates({ steps, hasLogs }: Path, change: Change, step: Step): boolean | undefined {
  return step.type === 'log' && !hasLogs ? undefined : steps.has(step) === (change === 'began');
}

/** Requests of the incident that came before `onset` count as normal. */
function ratesOf(paths: Path[], change: Change, step: Step, onset?: number): [normal: Rate, now: Rate] {
  const normal = { hits: 0, of: 0 };
  const now = { hits: 0, of: 0 };
  for (const path of paths) {
    const hit = deviates(path, change, step);
    if (hit === undefined) continue;
    const early = onset === undefined ? 0 : path.times.filter((time) => time < onset).length;
    normal.of += path.normal + early;
    now.of += path.times.length - early;
    normal.hits += hit ? path.normal + early : 0;
    now.hits += hit ? path.times.length - early : 0;
  }
  return [normal, now];
}

function compare(paths: Path[], change: Change, step: Step): Departure {
  const deviating = paths.filter((path) => deviates(path, change, step));
  const visits = deviating.flatMap((path) => path.visits);
  const times = deviating.flatMap((path) => path.times);
  const [normal, now] = ratesOf(paths, change, step);
  if (ratioOf(now) <= ratioOf(normal)) return { change, step, normal, now, visits, strength: 0 };
  // A fault may begin some time after the given start. Its first case only marks that moment, and is not counted.
  const onset = quantile(times, 0);
  const [before, since] = ratesOf(paths, change, step, onset);
  const sinceOnset = strengthOf(before, { hits: since.hits - 1, of: since.of - 1 });
  const level = change === 'began' && step.type === 'log' ? step.template.level : undefined;
  // Few requests prove little by counting, but an error that a handler never had before is still telling.
  const novel =
    level && normal.hits === 0 && normal.of >= MIN_NORMAL_REQUESTS
      ? NOVELTY * saturate(now.hits, 2) * Math.sqrt(ratioOf(now))
      : 0;
  const lasting = BLIP + (1 - BLIP) * Math.min(1, (quantile(times, 1) - onset) / LASTING_MS);
  // An export cuts through the traces at its edges, so a few always lack steps.
  const common = change === 'stopped' ? saturate(ratioOf(now), 0.02) : 1;
  const strength =
    Math.max(strengthOf(normal, now), sinceOnset, novel) *
    lasting *
    common *
    (level === 'warning' ? WARNING : 1);
  return { change, step, normal, now, visits, strength };
}

function strengthOf(normal: Rate, now: Rate): number {
  const rise = ratioOf(now) - ratioOf(normal);
  if (rise <= 0) return 0;
  // What also happened at times before, or happens only to some requests now, may just follow their input.
  return certainty(normal, now) * (rise / ratioOf(now)) * (0.55 + 0.45 * rise);
}
