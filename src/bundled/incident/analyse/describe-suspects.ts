import { maxBy } from '../collections.ts';
import { formatNumber, listOf } from '../words.ts';
import { shareOfRise, type Complaint, type Patient } from './accounting.ts';
import { isCalm, momentOf } from './course.ts';
import { CONFIDENT, type Evidence } from './evidence.ts';
import { seriesFigure } from './figures.ts';
import { SECOND_HAND } from './metrics.ts';
import type { Movement, Setting } from './movement.ts';
import { openReachOf } from './passages.ts';
import type { CallGraph } from './requests.ts';
import { reachOf, wayUp } from './service-map.ts';
import { rootOf, type Suspect } from './suspects.ts';
import { RIVAL } from './verdict.ts';
import { INHERITED } from './victims.ts';

/** The most that one of several equally good explanations is worth. */
const UNDECIDED = 0.45;
const MAX_NAMED = 2;

export interface Inquiry {
  alert: Complaint;

  patients: Map<string, Patient>;
  graph: CallGraph;
  setting: Setting;
  traced: Set<string>;
}

/** Evidence for each suspect, with the way that leads from it to the alert. */
export function describeSuspects(ranked: Suspect[], inquiry: Inquiry): Evidence[] {
  const { alert, graph, patients, setting, traced } = inquiry;
  // A service that is both slow and failing has one fault.
  const suspects = ranked.filter((one) => one === ranked.find(({ patient }) => patient === one.patient));
  const best = suspects[0]?.blame ?? 0;
  const rivals = suspects.filter(({ blame, victimOf }) => blame >= RIVAL * best && !victimOf);
  const scale = rivals.length > 1 ? Math.min(1, UNDECIDED / best) : 1;
  const alerted = alert.patient.service;
  const reaches = [openReachOf(graph, patients, alerted), reachOf(graph, alerted)];

  return suspects.flatMap((suspect): Evidence[] => {
    const { patient, movement, symptom, blame, link } = suspect;
    if (!movement || movement.clarity === 0) return [];
    const root = rootOf(suspect);
    const isVictim = root.patient !== patient && root.blame > blame;
    const way = reaches.map((reach) => wayUp(reach, patient.service)).find(({ length }) => length > 0);
    const others = rivals.includes(suspect) ? rivals.filter((rival) => rival !== suspect) : [];
    const worth = scale * (symptom === 'latency' && traced.has(patient.service) ? SECOND_HAND : 1);
    return [
      {
        ...factOf(
          movement,
          setting,
          patient === alert.patient ? '' : shareText(suspect, alert),
          trafficText(patient),
        ),
        // A victim is listed after its cause, to show the way that the fault took.
        strength:
          worth * (isVictim ? Math.max(blame, INHERITED * root.blame * link * movement.clarity) : blame),
        causedBy: isVictim ? root.patient.service : undefined,
        mayBeInherited: true,
        reading: [wayText(patient, way, inquiry), rivalsText(others)].filter(Boolean).join(' '),
      },
    ];
  });
}

/** A rise in traffic, at the strength that it has if no fault is found. */
export function describeLoad(traffic: Movement, setting: Setting): Evidence {
  return { ...factOf(traffic, setting), label: 'its traffic rose', topic: 'load', strength: traffic.clarity };
}

function factOf(
  { vital, before, after }: Movement,
  { course, split }: Setting,
  ...more: string[]
): Omit<Evidence, 'strength'> {
  const { name, series, points, worse } = vital;
  const current = points.filter(({ isBaseline }) => !isBaseline);
  const painful = current.filter((point) => !isCalm(course, momentOf(course, point)));
  const { file, line, value } = maxBy(painful, (point) => point.value * worse) ?? {
    file: '',
    line: 0,
    value: after,
  };
  const verb = worse > 0 ? 'rose' : 'fell';
  const change = `${name} ${verb} from ${formatNumber(before)} to ${formatNumber(value)} at its worst.`;
  return {
    kind: 'metric',
    subject: series.service,
    label: `${name} ${verb}`,
    text: [change, ...more].filter(Boolean).join(' '),
    origin: { file, line },
    isWeighed: true,
    figure: seriesFigure(
      `${series.service}: ${name}`,
      current.map((point) => [point.time, point.value]),
      split.start,
    ),
  };
}

function shareText({ patient, symptom, movement }: Suspect, alert: Complaint): string {
  const isComparable = symptom === alert.symptom && movement?.vital.form !== 'percentile';
  const share = isComparable ? shareOfRise(patient, alert.patient, symptom) : undefined;
  if (share === undefined) return '';
  const part =
    share >= 0.95 ? 'all' : share < 0.1 ? 'less than a tenth' : `about ${Math.round(share * 10) * 10}%`;
  return `That is enough for ${part} of the change in ${alert.patient.service}.`;
}

function trafficText({ traffic }: Patient): string {
  if (!traffic || traffic.clarity < CONFIDENT) return '';
  return `Its traffic rose too, from ${formatNumber(traffic.before)} to ${formatNumber(traffic.after)}.`;
}

function wayText(patient: Patient, way: string[] | undefined, { alert, graph }: Inquiry): string {
  const alerted = alert.patient.service;
  if (patient === alert.patient) {
    return graph.get(alerted)?.size
      ? 'The alert is about this service, and no dependency changed enough to explain it.'
      : 'The alert is about this service, and no other changed enough to explain it.';
  }
  if (way)
    return `It changed with the alert, and no dependency explains that. Path to the alert: ${way.join(' → ')}.`;
  return `It changed with the alert, but no calls are known that lead from ${alerted} to it.`;
}

function rivalsText(rivals: Suspect[]): string {
  const names = rivals.map(({ patient }) => patient.service);
  return names.length > 0 ? `The metrics fit ${listOf(names, MAX_NAMED)} as well.` : '';
}
