import { getOrAdd, maxBy } from '../collections.ts';
import type { ServiceNames } from '../store/services.ts';
import type { Evidence } from './evidence.ts';
import type { CallGraph } from './requests.ts';
import { copyOf, reachOf, reversed, servicesOn, type Reach } from './service-map.ts';

/** What evidence is still worth against a service once another's fault explains it. */
export const INHERITED = 0.35;
/** What it is worth when the map does not connect the service with the alert. Maps have gaps. */
const BYSTANDER = 0.5;
/** A fault explains a symptom when it has at least this strength, and this share of the symptom's. */
const MIN_TO_EXPLAIN = 0.3;
const SHARE_TO_EXPLAIN = 0.6;
/** What a caller's error is worth against the service that it names. */
const HEARSAY = 0.8;
/** How a caller words it when the trouble is at the other end. */
const REMOTE =
  /refused|reset|unreachable|unavailable|time(d )?out|deadline|upstream|gateway|\bcall|\brpc\b|connect|\b50[234]\b|ECONN/i;

/**
 * Weakens symptoms that a fault further down explains. What a service depends on is known from the map, and
 * from the services that its errors name.
 */
export function discountVictims(
  evidence: Evidence[],
  graph: CallGraph,
  services: ServiceNames,
  alerted: string | undefined,
): Evidence[] {
  const named = new Map(evidence.map((one) => [one, namedIn(one, services)]));
  const dependencies = copyOf(graph);
  for (const [{ subject }, others] of named) {
    // A callee's log may name its caller, and the traces know better.
    for (const other of others)
      if (!graph.get(other)?.has(subject)) getOrAdd(dependencies, subject, () => new Set()).add(other);
  }
  const all = [...evidence, ...accusations(named, dependencies)];
  const strongest = strengthsIn(all);
  const strongestUnweighed = strengthsIn(all.filter(({ isWeighed }) => !isWeighed));
  const reaches = new Map<string, Reach>();
  const below = (service: string): Reach => getOrAdd(reaches, service, () => reachOf(dependencies, service));

  const dependenciesOf = ({ subject, isWeighed }: Evidence): string[] =>
    // With no map around it, the alerted service may depend on any other.
    isWeighed && subject === alerted && !servicesOn(dependencies).has(subject)
      ? [...strongestUnweighed.keys()].filter((other) => other !== subject)
      : [...below(subject).keys()];

  return all.map((one) => {
    if (one.causedBy) return one;
    const strengthOf = (service: string): number =>
      (one.isWeighed ? strongestUnweighed : strongest).get(service) ?? 0;
    const suspects = one.mayBeInherited ? dependenciesOf(one) : (named.get(one) ?? []);
    const needed = Math.max(MIN_TO_EXPLAIN, one.strength * SHARE_TO_EXPLAIN);
    // Services in a cycle would excuse each other, unless an error says which way it goes.
    const isBelow = (other: string): boolean | undefined =>
      named.get(one)?.includes(other)
        ? dependencies.get(one.subject)?.has(other)
        : !below(other).has(one.subject);
    const candidates = suspects.filter((other) => strengthOf(other) >= needed && isBelow(other));
    const candidatesUnder = (other: string): number =>
      candidates.filter((next) => below(other).has(next)).length;
    const causedBy = maxBy(candidates, (other) => strengthOf(other) - candidatesUnder(other));
    return causedBy ? { ...one, causedBy, strength: one.strength * INHERITED } : one;
  });
}

/** Weakens evidence against services that the map puts neither above nor below the alerted one. */
export function discountBystanders(
  evidence: Evidence[],
  graph: CallGraph,
  alerted: string | undefined,
): Evidence[] {
  const mapped = servicesOn(graph);
  if (alerted === undefined || !mapped.has(alerted)) return evidence;
  const related = new Set([
    alerted,
    ...reachOf(graph, alerted).keys(),
    ...reachOf(reversed(graph), alerted).keys(),
  ]);
  return evidence.map((one) =>
    one.isWeighed || related.has(one.subject) || !mapped.has(one.subject)
      ? one
      : {
          ...one,
          strength: one.strength * BYSTANDER,
          reading: `The map shows no calls that lead from ${alerted} to it.`,
        },
  );
}

/** For each service, the strength of its best evidence that nothing else explains. */
function strengthsIn(evidence: Evidence[]): Map<string, number> {
  const strengths = new Map<string, number>();
  for (const { subject, strength, causedBy } of evidence) {
    if (!causedBy) strengths.set(subject, Math.max(strength, strengths.get(subject) ?? 0));
  }
  return strengths;
}

export function isAboutACall(error: string): boolean {
  return REMOTE.test(error);
}

function namedIn({ errors, subject, strength }: Evidence, services: ServiceNames): string[] {
  if (!errors || strength < MIN_TO_EXPLAIN) return [];
  return services.mentionedIn(errors).filter((service) => service !== subject);
}

/** A service that is down logs nothing, so its callers' errors have to speak for it. */
function accusations(named: Map<Evidence, string[]>, dependencies: CallGraph): Evidence[] {
  return [...named].flatMap(([one, [other, ...more]]) => {
    const isFailedCall = one.kind === 'log' && !one.causedBy && isAboutACall(one.excerpt ?? '');
    if (!isFailedCall || !other || more.length > 0 || !dependencies.get(one.subject)?.has(other)) return [];
    const label = `calls from ${one.subject} fail`;
    return {
      ...one,
      subject: other,
      label,
      quotes: false,
      errors: undefined,
      text: `In ${one.subject}: ${one.text}`,
      strength: one.strength * HEARSAY,
    };
  });
}
