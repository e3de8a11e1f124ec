import { getOrAdd, groupBy, maxBy } from '../collections.ts';
import type { ServiceNames } from '../store/services.ts';
import type { Evidence } from './evidence.ts';
import type { CallGraph } from './requests.ts';

/** What evidence is still worth against a service once another's fault explains it. */
export const INHERITED = 0.35;
const MIN_TO_EXPLAIN = 0.3;
/** How a caller words it when the trouble is at the other end. */
const REMOTE =
  /refused|reset|unreachable|unavailable|time(d )?out|deadline|upstream|gateway|\bcall|\brpc\b|connect|\b50[234]\b|ECONN/i;

/**
 * Weakens symptoms that a fault further down explains. What a service depends on is known from traces, and
 * from the services that its errors name.
 */
export function discountVictims(evidence: Evidence[], graph: CallGraph, services: ServiceNames): Evidence[] {
  const named = new Map(evidence.map((one) => [one, namedIn(one, services)]));
  const dependencies: CallGraph = new Map([...graph].map(([caller, callees]) => [caller, new Set(callees)]));
  for (const [{ subject }, others] of named) {
    // A callee's log may name its caller, and the traces know better.
    for (const other of others)
      if (!graph.get(other)?.has(subject)) getOrAdd(dependencies, subject, () => new Set()).add(other);
  }
  const all = [...evidence, ...accusations(named, dependencies)];
  const strongest = new Map(
    [
      ...groupBy(
        all.filter(({ causedBy }) => !causedBy),
        ({ subject }) => subject,
      ),
    ].map(([subject, own]) => [subject, maxBy(own, ({ strength }) => strength)?.strength ?? 0]),
  );
  const reach = new Map<string, string[]>();
  const below = (service: string): string[] =>
    getOrAdd(reach, service, () => reachable(dependencies, service));

  return all.map((one) => {
    if (one.causedBy) return one;
    const suspects = one.mayBeInherited ? below(one.subject) : (named.get(one) ?? []);
    const needed = Math.max(MIN_TO_EXPLAIN, one.strength * 0.6);
    const candidates = suspects.filter(
      (other) =>
        (strongest.get(other) ?? 0) >= needed &&
        (named.get(one)?.includes(other)
          ? dependencies.get(one.subject)?.has(other)
          : !below(other).includes(one.subject)),
    );
    const causedBy = maxBy(
      candidates,
      (other) =>
        (strongest.get(other) ?? 0) - below(other).filter((next) => candidates.includes(next)).length,
    );
    return causedBy ? { ...one, causedBy, strength: one.strength * INHERITED } : one;
  });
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
    if (
      !other ||
      more.length > 0 ||
      one.causedBy ||
      !dependencies.get(one.subject)?.has(other) ||
      one.kind !== 'log' ||
      !isAboutACall(one.excerpt ?? '')
    )
      return [];
    const label = `calls from ${one.subject} fail`;
    return {
      ...one,
      subject: other,
      label,
      quotes: false,
      errors: undefined,
      text: `In ${one.subject}: ${one.text}`,
      strength: one.strength * 0.8,
    };
  });
}

function reachable(graph: CallGraph, from: string): string[] {
  const found = new Set(graph.get(from));
  for (const service of found) for (const next of graph.get(service) ?? []) found.add(next);
  found.delete(from);
  return [...found];
}
