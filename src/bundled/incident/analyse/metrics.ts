import { plural } from '../../../core/text.ts';
import { groupBy, maxBy, shareOf } from '../collections.ts';
import type { Point, Series } from '../store/series.ts';
import { formatNumber, formatTime } from '../words.ts';
import type { Evidence } from './evidence.ts';
import { seriesFigure } from './figures.ts';
import {
  NEARLY_FULL,
  ceilingOf,
  isAboutTheMachine,
  isCounter,
  levelsOf,
  measureOf,
  measureOfSeries,
  sizeOf,
} from './measures.ts';
import type { Split } from './periods.ts';
import { LEAST_NOISE, MIN_DEVIATIONS, median, quantile, saturate, spread } from './statistics.ts';
import { topicsOf } from './topics.ts';
import { INHERITED } from './victims.ts';

const MIN_PEERS = 5;
/** What a metric is worth when something else measures the same thing better. */
export const SECOND_HAND = 0.6;

/** What is known of the metrics from elsewhere. */
export interface Knowledge {
  /** The services whose latency spans measure too. */
  traced: Set<string>;
  /** Whether a series was already weighed against the alert. */
  isWeighed?: (series: Series) => boolean;
  /** How many times its usual traffic the system has, when that rose with the alert. */
  surge?: number;
}

interface Compared {
  series: Series;
  points: Point[];
  normal: number[];
  during: Point[];
}

/** Metrics that left their normal level, judged against their own noise and against the same metric elsewhere. */
export function metricEvidence(
  all: Series[],
  split: Split,
  { traced, isWeighed, surge }: Knowledge,
): Evidence[] {
  const compared = all.map((series): Compared => {
    const points = levelsOf(series);
    const periods = groupBy(points, ({ time, isBaseline }) => split.periodOf(time, isBaseline));
    const normal = periods.get('normal')?.map(({ value }) => value) ?? [];
    return { series, points, normal, during: periods.get('incident') ?? [] };
  });
  const byMetric = groupBy(
    compared.filter(({ during, series }) => during.length > 0 && !isWeighed?.(series)),
    ({ series }) => series.metric,
  );
  const byService = groupBy(compared, ({ series }) => series.service);
  const shifts = [...byMetric.values()].flatMap((peers) => {
    // A pod that was started during the incident is compared with those that it joined or replaced.
    for (const one of peers.filter(({ normal, series }) => normal.length === 0 && series.labels)) {
      const siblings = (byService.get(one.series.service) ?? []).filter(
        ({ series }) => series.metric === one.series.metric,
      );
      one.normal = siblings.filter(({ during }) => during.length === 0).flatMap(({ normal }) => normal);
    }
    const measured = peers.filter(({ normal }) => normal.length > 0);
    const usual = usualAmong(measured);
    return measured.flatMap((one) => {
      const siblings = byService.get(one.series.service) ?? [];
      const isAlone = siblings.every((other) => other === one || other.series.metric !== one.series.metric);
      const shift = shiftOf(one, usual, split, isAlone, surge);
      if (!shift) return [];
      const isSecondHand = hasBetterMeasure(one.series, siblings, traced);
      return { ...shift, strength: shift.strength * (isSecondHand ? SECOND_HAND : 1) };
    });
  });
  const samples = {
    normal: median(compared.map(({ normal }) => normal.length)),
    during: median(compared.map(({ during }) => during.length)),
  };
  return [...shifts, ...[...byService.values()].flatMap((own) => silenceOf(own, samples) ?? [])];
}

/** Spans tell whose time a latency is, and a share of the limit tells whether a use matters. */
function hasBetterMeasure({ service, metric }: Series, siblings: Compared[], traced: Set<string>): boolean {
  if (measureOf(metric).sign === 'latency') return traced.has(service);
  const [topic] = topicsOf(metric);
  const isShare = (name: string): boolean => ceilingOf(name, 0) !== undefined && !isAboutTheMachine(name);
  return (
    topic !== undefined &&
    !isShare(metric) &&
    siblings.some(({ series }) => isShare(series.metric) && topicsOf(series.metric)[0] === topic)
  );
}

/** A service that was measured until the start and never after it, while most others still are. */
function silenceOf(own: Compared[], samples: { normal: number; during: number }): Evidence | undefined {
  if (own.some(({ during }) => during.length > 0)) return undefined;
  const last = maxBy(
    own.flatMap(({ points }) => points.slice(-1)),
    ({ time }) => time,
  );
  const missed = samples.during;
  const wasSteady = own.some(({ normal }) => normal.length >= samples.normal);
  if (!last || !own[0] || missed < 2 || !wasSteady) return undefined;
  return {
    kind: 'metric',
    subject: own[0].series.service,
    label: 'stopped reporting metrics',
    text: `Its metrics end at ${formatTime(last.time)}, while other services go on for ${plural(Math.round(missed), 'sample')}.`,
    origin: { file: last.file, line: last.line },
    strength: 0.7 * saturate(missed, 2),
  };
}

/** The level of a metric in the busier services, and how far it commonly moved, which a few samples of one series cannot show. */
function usualAmong(peers: Compared[]): { level: number; move: number } {
  if (peers.length < MIN_PEERS) return { level: 0, move: 0 };
  const moves = peers.map(({ normal, during }) =>
    Math.abs(median(during.map(({ value }) => value)) - median(normal)),
  );
  return {
    level: quantile(
      peers.map(({ normal }) => Math.abs(median(normal))),
      0.9,
    ),
    move: quantile(moves, peers.length >= 20 ? 0.9 : 0.5),
  };
}

function shiftOf(
  { series, points, normal, during }: Compared,
  usual: { level: number; move: number },
  split: Split,
  isAlone: boolean,
  surge: number | undefined,
): Evidence | undefined {
  const measure = measureOfSeries(series);
  const values = during.map(({ value }) => value);
  const before = median(normal);
  const direction = measure.worse ?? (median(values) < before ? -1 : 1);
  // The fault may fill only a part of the time after its start.
  const after = quantile(values, 0.5 + direction / 4);
  const step = (after - before) * direction;
  const swing = Math.abs(quantile(normal, 0.5 + direction * 0.45) - before) / 2;
  const noise = Math.max(
    spread(normal),
    swing,
    Math.abs(before) * LEAST_NOISE,
    normal.length < 10 ? usual.move : 0,
  );
  const hasLeft = (value: number): boolean =>
    (value - before) * direction > Math.max(MIN_DEVIATIONS * noise, step / 2);
  const first = during.find(({ value }) => hasLeft(value));
  if (!(step > MIN_DEVIATIONS * noise) || !first) return undefined;

  const clarity = saturate(Math.min(step / noise, 100) - MIN_DEVIATIONS / 2, 2);
  const persistence = saturate(values.filter(hasLeft).length - 0.5, 0.4);
  // An idle service can multiply its use of a resource and still use next to nothing.
  const standing = measure.isSymptom || ceilingOf(series.metric, after) ? 1 : saturate(step, usual.level / 2);
  const size = sizeOf(series.metric, measure, before, after) * standing;
  // Twice the requests take twice the resources, and nothing is wrong until those run out.
  const isFull = after >= NEARLY_FULL * (ceilingOf(series.metric, after) ?? Infinity);
  const isLoad =
    surge !== undefined &&
    direction > 0 &&
    after <= before * surge + MIN_DEVIATIONS * noise * surge &&
    !isFull;
  const unit = isCounter(series, series.points) ? ' a second' : '';
  const name = series.labels && !isAlone ? `${series.metric} (${series.labels})` : series.metric;
  const shown = points
    .filter(({ isBaseline }) => !isBaseline)
    .map(({ time, value }): [number, number] => [time, value]);
  const verb = direction > 0 ? 'rose' : 'fell';
  return {
    kind: 'metric',
    subject: series.service,
    label: `${series.metric} ${verb}`,
    text: `${name} ${verb} from ${formatNumber(before)} to ${formatNumber(after)}${unit}, and is out of its normal range in ${Math.round(100 * shareOf(values, hasLeft))}% of samples.${isLoad ? ' That is in step with the traffic.' : ''}`,
    origin: { file: first.file, line: first.line },
    strength: measure.weight * clarity * size * persistence * (isLoad ? INHERITED : 1),
    topic: topicsOf(series.metric)[0],
    mayBeInherited: measure.isSymptom,
    figure: seriesFigure(`${series.service}: ${series.metric}`, shown, split.start),
  };
}
