import { getOrAdd, groupBy } from '../collections.ts';
import type { Telemetry } from '../store/telemetry.ts';
import { withoutRole, wordsOf } from '../words.ts';
import type { CallGraph } from './requests.ts';

/** The stated map and the one from traces as one, under the names that the telemetry uses. */
export function serviceMapOf({ calls, series, logs }: Telemetry, traced: CallGraph): CallGraph {
  const graph = copyOf(traced);
  const stated = new Set(calls.flatMap(({ caller, callee }) => [caller, callee]));
  const observed = [...series.all(), ...logs.templates()].map(({ service }) => service);
  const nameOf = aliasesFor(stated, new Set([...servicesOn(traced), ...observed]));
  for (const call of calls) {
    const [caller, callee] = [nameOf(call.caller), nameOf(call.callee)];
    if (caller !== callee) getOrAdd(graph, caller, () => new Set()).add(callee);
  }
  return graph;
}

/** Lets a stated `cart.shop.svc` or `cart-service` stand for the observed `cart`, where nothing else could. */
export function aliasesFor(stated: Set<string>, observed: Set<string>): (name: string) => string {
  const unclaimed = groupBy(
    [...observed].filter((name) => !stated.has(name)),
    stemOf,
  );
  return (name) => {
    const [match, rival] = observed.has(name) ? [] : (unclaimed.get(stemOf(name)) ?? []);
    return match !== undefined && rival === undefined ? match : name;
  };
}

function stemOf(name: string): string {
  const host = name.replace(/^.*\//, '').replace(/(?<=\p{L}.*)[.:].*$/u, '');
  return withoutRole(wordsOf(host).join(''));
}

export function copyOf(graph: CallGraph): CallGraph {
  return new Map([...graph].map(([caller, callees]) => [caller, new Set(callees)]));
}

export function servicesOn(graph: CallGraph): Set<string> {
  return new Set([...graph].flatMap(([caller, callees]) => [caller, ...callees]));
}

/** For each service that is called, its callers. */
export function reversed(graph: CallGraph): CallGraph {
  const callers: CallGraph = new Map();
  for (const [caller, callees] of graph)
    for (const callee of callees) getOrAdd(callers, callee, () => new Set()).add(caller);
  return callers;
}

/** The services that one depends on, nearest first, each with its caller on a shortest way there. */
export type Reach = Map<string, string>;

export function reachOf(
  graph: CallGraph,
  from: string,
  leadsOn: (service: string) => boolean = () => true,
): Reach {
  const reach: Reach = new Map([[from, from]]);
  for (const caller of reach.keys()) {
    if (caller !== from && !leadsOn(caller)) continue;
    for (const callee of graph.get(caller) ?? []) if (!reach.has(callee)) reach.set(callee, caller);
  }
  reach.delete(from);
  return reach;
}

/** From a service up to where the reach began. Empty when it was not reached. */
export function wayUp(reach: Reach, service: string): string[] {
  const way = reach.has(service) ? [service] : [];
  for (let caller = reach.get(service); caller !== undefined; caller = reach.get(caller)) way.push(caller);
  return way;
}
