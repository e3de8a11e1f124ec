// An alert fires minutes after the trouble begins, since its rule averages and then waits. This finds the beginning.
import { measureOf } from '../analyse/measures.ts';
import { median, spread } from '../analyse/statistics.ts';
import type { StatedAlert } from '../read/alert.ts';
import { spaced } from '../words.ts';
import type { Period } from './files.ts';
import { BASELINE_LENGTH, MINUTE, RECORDS_AFTER } from './limits.ts';
import type { Metrics, Points } from './prometheus.ts';
import type { RecordPlan } from './records.ts';

const MIN_NORMAL_POINTS = 3;
const MIN_DEVIATIONS = 5;
/** Of the normal level. A steady series has next to no spread, and any move would count. */
const LEAST_CHANGE = 0.25;
/** Between the baseline and the start, when metrics show the start and when it is a guess. */
const MARGIN = { found: 2 * MINUTE, guessed: 10 * MINUTE };
/** How long the trouble is taken to have lasted, when an alert has fired and when nothing says. */
const LEAST_LENGTH = MINUTE;
const GUESSED_LENGTH = 5 * MINUTE;

interface Times {
  now: number;
  /** As the prompt or the alert gives it. */
  stated?: number;
  /** That, or else now. */
  alertAt: number;
  /** From an `incident.json`, which is exact. */
  startedAt?: number;
}

/** When a series that is far from its early level at `alertAt` left that level for good. */
function departureOf(all: Points, alertAt: number): number | undefined {
  const points = all.filter(([time]) => time <= alertAt);
  const normal = points.slice(0, Math.floor(points.length / 3)).map(([, value]) => value);
  if (normal.length < MIN_NORMAL_POINTS) return undefined;
  const level = median(normal);
  const change = (points.at(-1)?.[1] ?? level) - level;
  if (Math.abs(change) <= Math.max(MIN_DEVIATIONS * spread(normal), LEAST_CHANGE * Math.abs(level)))
    return undefined;
  const lastNormal = points.findLastIndex(([, value]) => (value - level) / change < 0.25);
  // One point alone may be a blip.
  return lastNormal < points.length - 2 ? points[lastNormal + 1]?.[0] : undefined;
}

/** The services of which something has got worse, and since when. A quick rule may fire before a second point shows it. */
function departures({ series }: Metrics, { alertAt, now }: Times): { service: string; time: number }[] {
  return series.flatMap(({ service, name, points }) => {
    const time = measureOf(name).worse && (departureOf(points, alertAt) ?? departureOf(points, now));
    return time === undefined ? [] : { service, time: Math.min(time, alertAt) };
  });
}

function guessedStart({ series }: Metrics, { now, stated, alertAt }: Times): number {
  if (stated === undefined) return now - GUESSED_LENGTH;
  // A server that has just started must be left something to call normal.
  const age = alertAt - Math.min(...series.map(({ points }) => points[0]?.[0] ?? alertAt));
  return Math.min(alertAt, now - (age > 0 ? Math.min(LEAST_LENGTH, age / 4) : LEAST_LENGTH));
}

/** When the trouble began, and which logs and traces to ask for. */
export function planRecords(
  metrics: Metrics,
  alert: StatedAlert | undefined,
  times: Times,
): { start: number; isStartKnown: boolean; plan: RecordPlan } {
  const said = ` ${spaced(alert?.texts.join(' ') ?? '')} `;
  const isAlerted = (service: string): boolean => said.includes(` ${spaced(service)} `);
  const moved = departures(metrics, times);
  // On a large system something is always off, so the alert's own service decides where it can.
  const own = moved.filter(({ service }) => isAlerted(service));
  const telling = (own.length > 0 ? own : moved).map(({ time }) => time);
  const onset = times.startedAt ?? (telling.length > 0 ? median(telling) : undefined);
  const start = onset ?? guessedStart(metrics, times);
  const before = (margin: number): Period => ({ from: start - margin - BASELINE_LENGTH, to: start - margin });
  const troubled = new Set(moved.map(({ service }) => service));
  const called = new Set(metrics.calls.flatMap(({ parent, child }) => (isAlerted(parent) ? child : [])));
  const plan: RecordPlan = {
    incident: { from: start, to: Math.min(times.now, times.alertAt + RECORDS_AFTER) },
    core: times.alertAt + MINUTE < times.now ? { from: start, to: times.alertAt + MINUTE } : undefined,
    baselines: [before(onset === undefined ? MARGIN.guessed : MARGIN.found), before(0)],
    interestOf: (service) =>
      4 * Number(isAlerted(service)) + 2 * Number(troubled.has(service)) + Number(called.has(service)),
  };
  return { start, isStartKnown: (onset ?? times.stated) !== undefined, plan };
}
