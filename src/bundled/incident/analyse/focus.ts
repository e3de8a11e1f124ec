import { maxBy } from '../collections.ts';
import type { Alert } from '../store/alert.ts';
import type { Symptom } from './accounting.ts';
import { CLEAR, courseOf, momentsOf, plainCourse } from './course.ts';
import { movementOf, type Movement, type Setting } from './movement.ts';
import type { Split } from './periods.ts';
import type { CallGraph } from './requests.ts';
import { aliasesFor, reachOf } from './service-map.ts';
import type { Vital } from './vitals.ts';

/** A percentile is erratic, so it tells when it hurt only if it stands out this many times as far as the mean. */
const MEAN_PREFERRED = 3;

const SYMPTOMS: Record<NonNullable<Alert['symptom']>, Symptom[]> = {
  latency: ['latency'],
  errors: ['errors'],
  availability: ['errors'],
  // These do not come up from a callee.
  traffic: [],
  saturation: [],
};

/** The symptom to be explained, and when it hurt. */
export interface Focus {
  service: string;
  symptom: Symptom;
  setting: Setting;
  movement?: Movement;
}

export function focusOf(
  alert: Alert | undefined,
  vitals: Map<string, Vital[]>,
  graph: CallGraph,
  split: Split,
): Focus | undefined {
  const symptoms: Symptom[] = alert?.symptom ? SYMPTOMS[alert.symptom] : ['latency', 'errors'];
  if (!alert?.service) return likeliestFocus(symptoms, vitals, graph, split);
  const service = aliasesFor(new Set(), new Set(vitals.keys()))(alert.service);
  return ownFocus(service, symptoms, vitals, split) ?? blindFocus(service, symptoms, vitals, split);
}

/** The series of a service that shows the symptom best. */
function ownFocus(
  service: string,
  symptoms: Symptom[],
  vitals: Map<string, Vital[]>,
  split: Split,
): Required<Focus> | undefined {
  const candidates = symptoms.flatMap((symptom) =>
    (vitals.get(service) ?? []).flatMap((vital) => {
      const moments = vital.sign === symptom ? momentsOf(vital, split) : undefined;
      if (!moments) return [];
      const setting = { course: courseOf(vital, moments, split), split };
      const movement = movementOf(vital, setting);
      return movement ? { service, symptom, setting, movement } : [];
    }),
  );
  return maxBy(candidates, ({ movement }) => prominenceOf(movement));
}

/** For a service with no series of the symptom. Another's tells how often samples are taken. */
function blindFocus(
  service: string,
  [symptom]: Symptom[],
  vitals: Map<string, Vital[]>,
  split: Split,
): Focus | undefined {
  const others = [...vitals.values()].flat().filter(({ sign }) => sign !== 'traffic');
  const fullest = maxBy(others, ({ points }) => points.length);
  const moments = fullest && momentsOf(fullest, split);
  return symptom && moments && { service, symptom, setting: { course: plainCourse(moments), split } };
}

/** Without an alert, the symptom that would have raised one: a clear change in a service that depends on many. */
function likeliestFocus(
  symptoms: Symptom[],
  vitals: Map<string, Vital[]>,
  graph: CallGraph,
  split: Split,
): Focus | undefined {
  const clear = [...graph.keys()]
    .flatMap((service) => ownFocus(service, symptoms, vitals, split) ?? [])
    .filter(({ movement }) => movement.clarity >= CLEAR);
  return maxBy(clear, ({ service, movement }) => movement.clarity * reachOf(graph, service).size);
}

/** The odds of its clarity grow with the square of how far it stands out. */
function prominenceOf({ vital, clarity }: Movement): number {
  return Math.sqrt(clarity / (1 - clarity)) * (vital.form === 'percentile' ? 1 : MEAN_PREFERRED);
}
