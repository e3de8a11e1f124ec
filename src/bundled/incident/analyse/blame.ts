import { getOrAdd, groupBy, maxBy, shareOf, sumOf } from '../collections.ts';
import type { LogStore } from '../store/logs.ts';
import { describeStep } from './describe-step.ts';
import type { Evidence } from './evidence.ts';
import type { Splits } from './periods.ts';
import { endOf, type Request, type Visit } from './requests.ts';
import type { Deviation } from './steps.ts';
import { INHERITED } from './victims.ts';

/** A weaker deviation than this may be chance, and explains nothing. */
const MIN_TO_EXPLAIN = 0.2;
/** One deviation outweighs another when it is this many times as strong. */
const OUTWEIGHS = 1.5;
/** Keeps a malformed trace from overflowing the stack. */
const MAX_DEPTH = 500;

interface Fault {
  service: string;
  strength: number;
}

/**
 * Turns deviations into evidence against the service where each request first went wrong. A visit that
 * deviates after another has, in a callee or earlier in the same request, is that one's victim.
 */
export function deviationEvidence(
  deviations: Deviation[],
  requests: Request[],
  logs: LogStore,
  splits: Splits,
): Evidence[] {
  const unanswered = unansweredCalls(deviations, requests);
  const causes = earlierFaults(deviations, requests, unanswered);
  return deviations.flatMap((deviation) => {
    const evidence = describeStep(deviation, logs, splits);
    if (!evidence) return [];
    const { step, visits, strength } = deviation;
    const silent = [...groupBy(visits, (visit) => unanswered.get(visit))].find(
      ([callee, own]) => callee && own.length > visits.length / 2,
    )?.[0];
    const isAboutTheCall = step.type === 'failure' || (step.type === 'call' && step.callee === silent);
    if (silent && isAboutTheCall) {
      return {
        ...evidence,
        subject: silent,
        label: `calls from ${evidence.subject} fail or go unanswered`,
        text: `In ${evidence.subject}, ${evidence.text}`,
      };
    }
    const explained = visits
      .flatMap((visit) => causes.get(visit) ?? [])
      .filter(({ service }) => service !== evidence.subject);
    // A cause that is much less sure than its supposed effect explains only a part of it.
    const share =
      sumOf(explained, (cause) => Math.min(1, (OUTWEIGHS * cause.strength) / strength)) / visits.length;
    const byCause = groupBy(explained, ({ service }) => service);
    const causedBy = share >= 0.5 ? maxBy(byCause, ([, own]) => own.length)?.[0] : undefined;
    return { ...evidence, strength: evidence.strength * (1 - (1 - INHERITED) * share), causedBy };
  });
}

/** For each deviating visit, the strongest fault that came before it. */
function earlierFaults(
  deviations: Deviation[],
  requests: Request[],
  unanswered: Map<Visit, string>,
): Map<Visit, Fault> {
  const faults = new Map<Visit, Fault>();
  for (const { visits, strength } of deviations.filter((deviation) => deviation.strength >= MIN_TO_EXPLAIN)) {
    for (const visit of visits) {
      const service = unanswered.get(visit) ?? visit.entry.service;
      if (strength > (faults.get(visit)?.strength ?? 0)) faults.set(visit, { service, strength });
    }
  }
  const causes = new Map<Visit, Fault>();
  const follow = (visit: Visit, before: Fault | undefined, depth: number): Fault | undefined => {
    let first: Fault | undefined;
    let firstEnd = Infinity;
    for (const callee of depth < MAX_DEPTH
      ? visit.callees.toSorted((a, b) => a.entry.start - b.entry.start)
      : []) {
      const found = follow(callee, before ?? (firstEnd <= callee.entry.start ? first : undefined), depth + 1);
      if (found && (!first || found.strength > OUTWEIGHS * first.strength))
        [first, firstEnd] = [found, endOf(callee.entry)];
    }
    const own = faults.get(visit);
    const cause = before ?? first ?? (unanswered.has(visit) ? own : undefined);
    if (cause) causes.set(visit, cause);
    return first && own && own.strength > OUTWEIGHS * first.strength ? own : (first ?? own);
  };
  for (const { period, visits } of requests) {
    for (const visit of period === 'incident' ? visits : []) if (!visit.caller) follow(visit, undefined, 0);
  }
  return causes;
}

/** The deviating visits that made a call which nothing answered, each with the service that should have. */
function unansweredCalls(deviations: Deviation[], requests: Request[]): Map<Visit, string> {
  const answers = new Map<string, (string | undefined)[]>();
  const callOf = (visit: Visit, operation: string): string =>
    [visit.entry.service, visit.entry.operation, operation].join('\n');
  for (const visit of requests.flatMap(({ period, visits }) => (period === 'normal' ? visits : []))) {
    for (const { span, children } of visit.nodes.slice(1)) {
      const callee = children.find((child) => child.span.service !== span.service)?.span.service;
      getOrAdd(answers, callOf(visit, span.operation), () => []).push(callee);
    }
  }
  // In the order in which they are normally called, for calls that share one name.
  const usual = new Map(
    [...answers]
      .filter(([, callees]) => shareOf(callees, Boolean) >= 0.9)
      .map(([call, callees]) => [call, [...new Set(callees)]]),
  );
  const unanswered = new Map<Visit, string>();
  for (const visit of new Set(deviations.flatMap(({ visits }) => visits))) {
    const answered = new Set<string | undefined>(visit.callees.map(({ entry }) => entry.service));
    for (const { span, children } of visit.nodes.slice(1)) {
      if (children.length > 0 || unanswered.has(visit)) continue;
      const callee =
        (span.failed ? span.peer : undefined) ??
        usual.get(callOf(visit, span.operation))?.find((name) => name && !answered.has(name));
      if (callee) unanswered.set(visit, callee);
    }
  }
  return unanswered;
}
