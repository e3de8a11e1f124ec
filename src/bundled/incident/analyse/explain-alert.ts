import { groupBy, maxBy } from '../collections.ts';
import type { Telemetry } from '../store/telemetry.ts';
import type { Complaint, Patient, Symptom } from './accounting.ts';
import { CLEAR } from './course.ts';
import { describeLoad, describeSuspects } from './describe-suspects.ts';
import { CONFIDENT, MIN_CONFIDENCE, type Evidence } from './evidence.ts';
import { focusOf, type Focus } from './focus.ts';
import type { Sign } from './measures.ts';
import { loadOf, movementOf, type Movement, type Setting } from './movement.ts';
import type { Split } from './periods.ts';
import type { CallGraph } from './requests.ts';
import { saturate } from './statistics.ts';
import { rankSuspects } from './suspects.ts';
import { vitalsOf, type Vital } from './vitals.ts';

export interface Explanation {
  evidence: Evidence[];
  alerted: string;
  /** If the alerted service's traffic clearly rose, to how many times the usual. */
  surge: { times: number; evidence: Evidence } | undefined;
}

/**
 * Weighs every service's latency, errors and traffic against the alert. Absent when there is no symptom to start
 * from, or when none of them explains it; then each series is judged by itself.
 */
export function explainAlert(
  { alert, calls, series, notes }: Telemetry,
  graph: CallGraph,
  split: Split,
  traced: Set<string>,
): Explanation | undefined {
  // Traces that have a normal time say for each request where it went wrong, and need no guess at an alert.
  const hasMapAlone = calls.length > 0 || (graph.size > 0 && traced.size === 0);
  if (!split.hasNormal || !(alert?.service || hasMapAlone)) return undefined;
  const vitals = vitalsOf(series.all());
  const focus = focusOf(alert, vitals, graph, split);
  if (!focus) return undefined;
  const remark = remarkOn(focus, alert?.service !== undefined);
  if (remark) notes.add(remark);

  const { service, symptom } = focus;
  if (calls.length > 0 && !graph.get(service)?.size)
    notes.add(
      `On the map, ${service} calls no other service. If it does, check the map's names and columns.`,
    );
  const traffic = clearest(vitals.get(service), 'traffic', focus.setting);
  const setting = { ...focus.setting, load: traffic && loadOf(traffic, focus.setting) };
  const patients = examine(vitals, focus, setting);
  const patient = patients.get(service) ?? { service };
  const movement = patient[symptom];
  const excess = movement && movement.clarity >= CLEAR ? movement.excess : setting.course.pain;
  const complaint: Complaint = { patient, symptom, movement, excess };
  const suspects = rankSuspects(complaint, patients, graph);
  const surged = traffic && traffic.clarity >= CLEAR && traffic.before > 0 ? traffic : undefined;
  if (!surged && !suspects.some(({ blame }) => blame >= MIN_CONFIDENCE)) return undefined;
  const load = surged && describeLoad(surged, setting);
  // Traffic may have risen, and cannot be said to explain a symptom that does not show.
  if (load && focus.movement && focus.movement.clarity < CLEAR) load.strength *= CONFIDENT;
  return {
    evidence: describeSuspects(suspects, { alert: complaint, patients, graph, setting, traced }),
    alerted: service,
    surge: surged && load && { times: surged.after / surged.before, evidence: load },
  };
}

function remarkOn({ service, symptom, movement }: Focus, isStated: boolean): string | undefined {
  if (!isStated)
    return `No alert names a service, so the change in the ${symptom} of ${service} is taken as the symptom.`;
  if (!movement)
    return `No metric shows the ${symptom} of ${service}, so the others were compared with the start alone.`;
  return movement.clarity < CLEAR
    ? `The metrics show no clear change in the ${symptom} of ${service}.`
    : undefined;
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
  // A metric that many services have is about their requests, and one of its own about some step inside it.
  return maxBy(movements, ({ clarity, vital }) => clarity * saturate(vital.peers, 1));
}
