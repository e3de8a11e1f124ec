import { groupBy, maxBy } from '../collections.ts';
import type { Alert } from '../store/alert.ts';
import type { Telemetry } from '../store/telemetry.ts';
import type { Complaint, Patient, Symptom } from './accounting.ts';
import { courseOf, momentsOf, plainCourse } from './course.ts';
import { describeLoad, describeSuspects } from './describe-suspects.ts';
import type { Evidence } from './evidence.ts';
import type { Sign } from './measures.ts';
import { loadOf, movementOf, type Movement, type Setting } from './movement.ts';
import { isUnmoved } from './passages.ts';
import type { Split } from './periods.ts';
import type { CallGraph } from './requests.ts';
import { aliasesFor, reachOf } from './service-map.ts';
import { rankSuspects } from './suspects.ts';
import { vitalsOf, type Vital } from './vitals.ts';

/** A percentile is erratic, so it tells when it hurt only if it stands out this many times as far as the mean. */
const MEAN_PREFERRED = 3;
const CLEAR = 0.5;

const SYMPTOMS: Record<NonNullable<Alert['symptom']>, Symptom[]> = {
  latency: ['latency'],
  errors: ['errors'],
  availability: ['errors'],
  // These do not come up from a callee.
  traffic: [],
  saturation: [],
};

export interface Explanation {
  evidence: Evidence[];
  alerted: string;
  /** The services whose latency and errors stayed as they were. */
  unmoved: Set<string>;
  /** If the alerted service's traffic clearly rose, to how many times the usual. */
  surge: { times: number; evidence: Evidence } | undefined;
}

/** The symptom to be explained, and when it hurt. */
interface Focus {
  service: string;
  symptom: Symptom;
  setting: Setting;
  movement?: Movement;
}

/**
 * Weighs every service's latency, errors and traffic against the alert. Absent when there is no symptom to start
 * from, or no such metrics; then each series is judged by itself.
 */
export function explainAlert(
  { alert, calls, series, notes }: Telemetry,
  graph: CallGraph,
  split: Split,
  traced: Set<string>,
): Explanation | undefined {
  // With traces and no alert, each request already says where it went wrong.
  const hasMapAlone = calls.length > 0 || (graph.size > 0 && traced.size === 0);
  if (!split.hasNormal || !(alert?.service || hasMapAlone)) return undefined;
  const vitals = vitalsOf(series.all());
  const symptoms: Symptom[] = alert?.symptom ? SYMPTOMS[alert.symptom] : ['latency', 'errors'];
  const focus = alert?.service
    ? focusOn(aliasesFor(new Set(), new Set(vitals.keys()))(alert.service), symptoms, vitals, split)
    : likeliestFocus(symptoms, vitals, graph, split);
  if (!focus) return undefined;

  const { service, symptom } = focus;
  const traffic = clearest(vitals.get(service), 'traffic', focus.setting);
  const setting = { ...focus.setting, load: traffic && loadOf(traffic, focus.setting) };
  const patients = examine(vitals, focus, setting);
  const patient = patients.get(service) ?? { service };
  const movement = patient[symptom];
  const shows = (focus.movement?.clarity ?? 0) >= CLEAR;
  if (!alert?.service)
    notes.add(`No alert names a service, so the ${symptom} of ${service} is taken as the symptom.`);
  else if (!shows) notes.add(`The metrics show no clear change in the ${symptom} of ${service}.`);

  const complaint: Complaint = {
    patient,
    symptom,
    movement,
    excess: movement && movement.clarity >= CLEAR ? movement.excess : setting.course.pain,
  };
  const suspects = rankSuspects(complaint, patients, graph);
  const surged = traffic && traffic.clarity >= CLEAR && traffic.before > 0 ? traffic : undefined;
  return {
    evidence: describeSuspects(suspects, { alert: complaint, patients, graph, setting, traced }),
    alerted: service,
    unmoved: new Set([...patients.values()].filter(isUnmoved).map((one) => one.service)),
    surge: surged && { times: surged.after / surged.before, evidence: describeLoad(surged, setting) },
  };
}

function focusOn(
  service: string,
  symptoms: Symptom[],
  vitals: Map<string, Vital[]>,
  split: Split,
): Focus | undefined {
  const own = ownFocus(service, symptoms, vitals, split);
  const [symptom] = symptoms;
  if (own || !symptom) return own;
  const alike = [...vitals.values()].flat().filter(({ sign }) => sign === symptom);
  const fullest = maxBy(alike, ({ points }) => points.length);
  const moments = fullest && momentsOf(fullest, split);
  return moments && { service, symptom, setting: { course: plainCourse(moments), split } };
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

/** Measures each service by the same metrics as the alerted one, where it has them. */
function examine(vitals: Map<string, Vital[]>, focus: Focus, setting: Setting): Map<string, Patient> {
  const nameOf = (sign: Symptom): string =>
    clearest(vitals.get(focus.service), sign, setting)?.vital.name ?? '';
  const names = { latency: nameOf('latency'), errors: nameOf('errors') };
  const patients = [...vitals].map(([service, own]): Patient => {
    const byName = groupBy(own, ({ name }) => name);
    const measured = (sign: Symptom): Movement | undefined =>
      clearest(byName.get(names[sign]), sign, setting) ?? clearest(own, sign, setting);
    const traffic = clearest(own, 'traffic', focus.setting);
    return { service, latency: measured('latency'), errors: measured('errors'), traffic };
  });
  return new Map(patients.map((patient) => [patient.service, patient]));
}

/** Of the means if there are any: a service's percentile and its caller's are about different requests. */
function clearest(vitals: Vital[] | undefined, sign: Sign, setting: Setting): Movement | undefined {
  const own = (vitals ?? []).filter((vital) => vital.sign === sign);
  const additive = own.filter(({ form }) => form !== 'percentile');
  const movements = (additive.length > 0 ? additive : own).flatMap(
    (vital) => movementOf(vital, setting) ?? [],
  );
  return maxBy(movements, ({ clarity }) => clarity);
}

/** The odds of its clarity grow with the square of how far it stands out. */
function prominenceOf({ vital, clarity }: Movement): number {
  return Math.sqrt(clarity / (1 - clarity)) * (vital.form === 'percentile' ? 1 : MEAN_PREFERRED);
}
