import type { Figure } from '../../../core/findings.ts';
import { formatNumber, listOf } from '../words.ts';
import { shareOfRise, type Complaint, type Patient } from './accounting.ts';
import { CLEAR } from './course.ts';
import type { Evidence } from './evidence.ts';
import { seriesFigure } from './figures.ts';
import { SECOND_HAND } from './metrics.ts';
import type { Movement, Setting } from './movement.ts';
import { openReachOf } from './passages.ts';
import type { CallGraph } from './requests.ts';
import { reachOf, wayUp, type Reach } from './service-map.ts';
import { rootOf, type Suspect } from './suspects.ts';
import { topicsOf } from './topics.ts';
import { RIVAL } from './verdict.ts';
import { INHERITED } from './victims.ts';
import type { Vital } from './vitals.ts';

/** The most that one of several equally good explanations is worth. */
const UNDECIDED = 0.45;
/** A dependency that explains this much of a suspect's change is named with it. */
const WORTH_A_LOOK = 0.2;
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
  const rivals = suspects.filter((one) => one.blame >= RIVAL * best && rootOf(one) === one);
  const scale = rivals.length > 1 ? Math.min(1, UNDECIDED / best) : 1;
  const alerted = alert.patient.service;
  const reaches = [openReachOf(graph, patients, alerted), reachOf(graph, alerted)];

  return suspects.flatMap((suspect): Evidence[] => {
    const { patient, movement, symptom, blame, link } = suspect;
    if (!movement || movement.clarity === 0) return [];
    const root = rootOf(suspect);
    const isVictim = root.patient !== patient && root.blame > blame;

    const others = rivals.includes(suspect) ? rivals.filter((rival) => rival !== suspect) : [];
    const worth = scale * (symptom === 'latency' && traced.has(patient.service) ? SECOND_HAND : 1);
    return [
      {
        ...factOf(movement, setting, shareText(suspect, alert), trafficText(patient)),
        // A victim is listed after its cause, to show the way that the fault took.
        strength:
          worth * (isVictim ? Math.max(blame, INHERITED * root.blame * link * movement.clarity) : blame),
        causedBy: isVictim ? root.patient.service : undefined,
        mayBeInherited: true,
        reading: sentences(
          originText(suspect, inquiry),
          wayText(suspect, reaches, inquiry),
          rivalsText(others),
        ),
      },
    ];
  });
}

/** A rise in traffic, at the strength that it has if no fault is found. */
export function describeLoad(traffic: Movement, setting: Setting): Evidence {
  return { ...factOf(traffic, setting), label: 'its traffic rose', topic: 'load', strength: traffic.clarity };
}

function factOf(
  { vital, before, worst }: Movement,
  { split }: Setting,
  ...more: string[]
): Omit<Evidence, 'strength'> {
  const { name, title, series, worse } = vital;
  const { file, line, value } = worst;
  const verb = worse > 0 ? 'rose' : 'fell';
  const change = `${title} ${verb} from ${formatNumber(before)} to ${formatNumber(value)} at its worst.`;
  return {
    kind: 'metric',
    subject: series.service,
    label: `${name} ${verb}`,
    text: sentences(change, ...more),
    origin: { file, line },
    topic: topicsOf(name)[0],
    isWeighed: true,
    figure: figureOf(vital, before, split.start),
  };
}

/** A fall from 100% to 98% cannot be seen on an axis that begins at 0, so what is missing is drawn. */
function figureOf(
  { series, name, points, worse }: Vital,
  before: number,
  start: number | undefined,
): Figure | undefined {
  const whole = worse < 0 && before <= 100 ? (before > 1 ? 100 : 1) : undefined;
  return seriesFigure(
    `${series.service}: ${whole ? `${whole} − ` : ''}${name}`,
    points
      .filter(({ isBaseline }) => !isBaseline)
      .map(({ time, value }) => [time, whole ? whole - value : value]),
    start,
  );
}

function shareText({ patient, symptom, movement }: Suspect, alert: Complaint): string {
  const isComparable =
    patient !== alert.patient && symptom === alert.symptom && movement?.vital.form !== 'percentile';
  const share = isComparable ? shareOfRise(patient, alert.patient, symptom) : undefined;
  if (share === undefined) return '';
  const part =
    share >= 0.95 ? 'all' : share < 0.1 ? 'less than a tenth' : `about ${Math.round(share * 10) * 10}%`;
  return `That is enough for ${part} of the change in ${alert.patient.service}.`;
}

function trafficText({ traffic }: Patient): string {
  if (!traffic || traffic.clarity < CLEAR) return '';
  return `Its traffic rose too, from ${formatNumber(traffic.before)} to ${formatNumber(traffic.after)}.`;
}

function originText({ patient, explained }: Suspect, { alert }: Inquiry): string {
  const lead = patient === alert.patient ? 'The alert is about this service' : 'It changed with the alert';
  return explained && explained.share >= WORTH_A_LOOK
    ? `${lead}, though ${explained.by.patient.service} may explain a part of that.`
    : `${lead}, and no measured dependency explains that.`;
}

function wayText({ patient }: Suspect, reaches: Reach[], { alert }: Inquiry): string {
  if (patient === alert.patient) return '';
  const way = reaches.map((reach) => wayUp(reach, patient.service)).find(({ length }) => length > 0);
  return way
    ? `Path to the alert: ${way.join(' → ')}.`
    : `No calls are known that lead from ${alert.patient.service} to it.`;
}

function sentences(...all: string[]): string {
  return all.filter(Boolean).join(' ');
}

function rivalsText(rivals: Suspect[]): string {
  const names = rivals.map(({ patient }) => patient.service);
  return names.length > 0 ? `The metrics fit ${listOf(names, MAX_NAMED)} as well.` : '';
}
