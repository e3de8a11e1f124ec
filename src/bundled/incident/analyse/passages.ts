import { getOrAdd } from '../collections.ts';
import type { Complaint, Patient, Symptom } from './accounting.ts';
import type { CallGraph } from './requests.ts';
import { reachOf, reversed, wayUp, type Reach } from './service-map.ts';

/** A service with less clarity than this did not move. */
const UNMOVED = 0.2;
/**
 * What an explanation is worth when it passes through a service that did not move. A service can hand on an
 * error without counting it as its own, but cannot hand on a delay without being slow.
 */
const THROUGH_THE_UNMOVED: Record<Symptom, number> = { errors: 0.7, latency: 0.4 };
/** When it needs a call that is not on the map, in a place where maps often lack one. */
const UNMAPPED = 0.6;
/** Errors often pass up one for one, and then chance decides which share is the higher. */
const SHARPER: Record<Symptom, number> = { errors: 1.25, latency: 1 };
/** `db.example.com`, `10.0.0.7`. */
const ADDRESS = /\w\.[\w-]+\.\w/;

/** From 0 to 1: how readily the map lets a fault travel from one service up to another. */
export type Passage = (cause: Complaint, effect: Complaint) => number;

export function passagesOn(graph: CallGraph, patients: Map<string, Patient>, alerted: string): Passage {
  const [callers, reaches] = [reversed(graph), new Map<string, Surroundings>()];
  const around = (service: string): Surroundings =>
    getOrAdd(reaches, service, () => ({
      above: reachOf(callers, service),
      below: reachOf(graph, service),
      openBelow: openReachOf(graph, patients, service),
    }));
  const depthOf = ({ patient }: Complaint): number => wayUp(around(alerted).below, patient.service).length;
  const isAddress = (service: string): boolean => ADDRESS.test(service) && !graph.get(service)?.size;

  return (cause, effect) => {
    const [from, to] = [cause.patient.service, effect.patient.service];
    const { above, below, openBelow } = around(to);
    if (below.has(from)) {
      // In a cycle each is below the other, and they would excuse each other.
      const isFirst =
        cause.symptom === 'latency' ? isSharper(cause, effect) : depthOf(cause) > depthOf(effect);
      if (above.has(from) && to !== alerted && !isFirst) return 0;
      return openBelow.has(from) ? 1 : THROUGH_THE_UNMOVED[cause.symptom];
    }
    if (above.has(from)) return 0;
    // An address is all that a caller sees of a load balancer, and the service behind it has its own name.
    if (isAddress(to) && !isAddress(from) && to !== alerted) return UNMAPPED;
    // Something calls a service that has no callers on the map. Errors add up over calls, and may be sharper above.
    const mayBeBelow =
      isSharper(cause, effect) || (to === alerted && (cause.symptom === 'errors' || !effect.movement));
    return !callers.has(from) && mayBeBelow ? UNMAPPED : 0;
  };
}

interface Surroundings {
  above: Reach;
  below: Reach;
  openBelow: Reach;
}

/** What a service reaches through those that a fault may have come up through. */
export function openReachOf(graph: CallGraph, patients: Map<string, Patient>, from: string): Reach {
  return reachOf(graph, from, (service) => !isUnmoved(patients.get(service)));
}

/** Whether its latency or errors are known, and stayed as they were. */
function isUnmoved(patient: Patient | undefined): boolean {
  const known = [patient?.latency, patient?.errors].filter((movement) => movement !== undefined);
  return known.length > 0 && known.every(({ clarity }) => clarity < UNMOVED);
}

/** A fault is diluted on its way up by all that is healthy, so it is sharpest where it begins. */
function isSharper(one: Complaint, other: Complaint): boolean {
  const sharpnessOf = ({ movement, symptom }: Complaint): number =>
    movement ? movement.rise / (symptom === 'latency' ? movement.before : 1) : 0;
  return one.symptom === other.symptom && sharpnessOf(one) > SHARPER[one.symptom] * sharpnessOf(other);
}
