// How much of what one service suffered the change in another can account for, if the first calls the second.
import { measureOfSeries, sizeOf } from './measures.ts';
import type { Movement } from './movement.ts';
import { likeness, type Sparse } from './statistics.ts';

/** Queues and retries magnify a delay on its way up, so a callee that covers two thirds has most of the credit. */
const MAGNIFIED = 1.5;
/** Slowness can become errors, and errors slowness, but neither has to. */
const CONVERTED = 0.7;

export type Symptom = 'latency' | 'errors';

/** How a service moved with the alert. */
export interface Patient extends Partial<Record<Symptom | 'traffic', Movement>> {
  service: string;
}

/** One symptom of one service. */
export interface Complaint {
  patient: Patient;
  symptom: Symptom;
  /** Absent for an alert whose own series is not in the data. */
  movement: Movement | undefined;
  excess: Sparse;
}

/** From 0 to 1: whether the cause clearly moved, at the same moments as the effect, and by enough. */
export function accountsFor(cause: Complaint, effect: Complaint): number {
  const { movement, patient } = cause;
  if (!movement) return 0;
  const coincides = movement.clarity * likeness(cause.excess, effect.excess);
  if (cause.symptom === effect.symptom)
    return coincides * coverOf(movement, patient, effect.patient, effect.symptom);
  // A call that times out makes its caller slow as well, and one that fails costs time when it is tried again.
  const mechanism =
    cause.symptom === 'latency'
      ? (effect.patient.latency?.clarity ?? 1) * coverOf(movement, patient, effect.patient, 'latency')
      : (patient.traffic?.clarity ?? 1) *
        sizeOfRise(movement) *
        Math.min(1, callsPerRequest(patient, effect.patient) ?? 1);
  return CONVERTED * coincides * mechanism;
}

/**
 * The callee's rise as a share of the caller's: 10 ms more on each of three calls is 30 ms more for a request.
 * Absent when their units differ or their traffic is not known.
 */
export function shareOfRise(callee: Patient, caller: Patient, symptom: Symptom): number | undefined {
  const [own, theirs] = [callee[symptom], caller[symptom]];
  if (!own || own.vital.name !== theirs?.vital.name) return undefined;
  const calls = own.vital.form === 'total' ? 1 : callsPerRequest(callee, caller);
  if (calls === undefined) return undefined;
  // A few slow calls are enough to move a percentile.
  return (own.rise * (own.vital.form === 'percentile' ? Math.max(1, calls) : calls)) / neededBy(theirs);
}

function coverOf(own: Movement, callee: Patient, caller: Patient, symptom: Symptom): number {
  const theirs = caller[symptom];
  if (!theirs) return sizeOfRise(own);
  const share = shareOfRise(callee, caller, symptom) ?? guessShare(own, theirs);
  return share === undefined ? sizeOfRise(own) : Math.tanh(MAGNIFIED * share);
}

/** Lies between one call for each request, and so many that the callee is all of the caller's time. */
function guessShare(own: Movement, theirs: Movement): number | undefined {
  const once = own.vital.name === theirs.vital.name ? own.rise / neededBy(theirs) : undefined;
  if (own.vital.sign !== 'latency' || !(own.before > 0 && theirs.before > 0)) return once;
  const atMost = own.rise / own.before / (neededBy(theirs) / theirs.before);
  return once === undefined ? atMost * sizeOfRise(own) : Math.sqrt(once * atMost);
}

function neededBy({ rise, noise }: Movement): number {
  return Math.max(rise, noise, Number.MIN_VALUE);
}

/** At most: the callee may have other callers. */
function callsPerRequest({ traffic: own }: Patient, { traffic: theirs }: Patient): number | undefined {
  return own && own.vital.name === theirs?.vital.name && theirs.after > 0
    ? Math.max(0, own.after) / theirs.after
    : undefined;
}

function sizeOfRise({ vital, before, rise }: Movement): number {
  return sizeOf(vital.name, measureOfSeries(vital.series), before, before + rise * vital.worse);
}
