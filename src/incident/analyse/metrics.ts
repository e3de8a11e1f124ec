import { groupBy, maxBy, shareOf } from '../collections.ts';
import type { Point, Series } from '../store/series.ts';
import type { Gauge } from '../store/telemetry.ts';
import { formatNumber } from '../words.ts';
import type { Evidence } from './evidence.ts';
import { seriesFigure } from './figures.ts';
import { ceilingOf, isCounter, levelsOf, measureOf, type Measure } from './measures.ts';
import type { Split } from './periods.ts';
import { median, quantile, saturate, spread } from './statistics.ts';
import { topicsOf } from './topics.ts';

/** A metric wanders by this share of its level even when its samples happen to agree. */
const LEAST_NOISE = 0.05;
const MIN_DEVIATIONS = 3;
const MIN_PEERS = 5;
const NEARLY_FULL = 0.9;

interface Compared {
  series: Series;
  points: Point[];
  normal: number[];
  during: Point[];
}

/** Metrics that left their normal level, judged against their own noise and against the same metric elsewhere. */
export function metricEvidence(all: Series[], split: Split): Evidence[] {
  const compared = all.map((series): Compared => {
    const points = levelsOf(series);
    const periods = groupBy(points, ({ time, isBaseline }) => split.periodOf(time, isBaseline));
    const normal = periods.get('normal')?.map(({ value }) => value) ?? [];
    return { series, points, normal, during: periods.get('incident') ?? [] };
  });
  const byMetric = groupBy(
    compared.filter(({ during }) => during.length > 0),
    ({ series }) => series.metric,
  );
  return [...byMetric.values()].flatMap((peers) => {
    // A pod that was started during the incident is compared with those that it joined or replaced.
    for (const one of peers.filter(({ normal, series }) => normal.length === 0 && series.labels)) {
      const siblings = compared.filter(
        ({ series }) => series.service === one.series.service && series.metric === one.series.metric,
      );
      one.normal = siblings.filter(({ during }) => during.length === 0).flatMap(({ normal }) => normal);
    }
    const measured = peers.filter(({ normal }) => normal.length > 0);
    const usual = usualAmong(measured);
    return measured.flatMap((one) => shiftOf(one, usual, split) ?? []);
  });
}

/** The level of a metric across services, and how far it commonly moved, which a few samples of one series cannot show. */
function usualAmong(peers: Compared[]): { level: number; move: number } {
  if (peers.length < MIN_PEERS) return { level: 0, move: 0 };
  const moves = peers.map(({ normal, during }) =>
    Math.abs(median(during.map(({ value }) => value)) - median(normal)),
  );
  return {
    level: median(peers.map(({ normal }) => Math.abs(median(normal)))),
    move: quantile(moves, peers.length >= 20 ? 0.9 : 0.5),
  };
}

function shiftOf(
  { series, points, normal, during }: Compared,
  usual: { level: number; move: number },
  split: Split,
): Evidence | undefined {
  const measure = measureOf(
    `${series.metric} ${/\b(code|status)\w*=5\d\d/.test(series.labels) ? 'errors' : ''}`,
  );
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
  const persistence = values.filter(hasLeft).length > 1 ? 1 : 0.6;
  const size = sizeOf(series.metric, measure, before, after, usual.level);
  const unit = isCounter(series, series.points) ? ' a second' : '';
  const name = series.labels ? `${series.metric} (${series.labels})` : series.metric;
  const shown = points
    .filter(({ isBaseline }) => !isBaseline)
    .map(({ time, value }): [number, number] => [time, value]);
  const verb = direction > 0 ? 'rose' : 'fell';
  return {
    kind: 'metric',
    subject: series.service,
    label: `${series.metric} ${verb}`,
    text: `${name} ${verb} from ${formatNumber(before)} to ${formatNumber(after)}${unit}, and is out of its normal range in ${Math.round(100 * shareOf(values, hasLeft))}% of samples.`,
    origin: { file: first.file, line: first.line },
    strength: measure.weight * clarity * size * persistence,
    topic: topicsOf(series.metric)[0],
    mayBeInherited: measure.isSymptom,
    figure: seriesFigure(`${series.service}: ${series.metric}`, shown, split.start),
  };
}

/** From 0 to 1: whether a shift is large enough to matter, however clear it is. */
function sizeOf(name: string, measure: Measure, before: number, after: number, peerLevel = 0): number {
  const [low, high] = [
    Math.min(Math.abs(before), Math.abs(after)),
    Math.max(Math.abs(before), Math.abs(after)),
  ];
  const ceiling =
    ceilingOf(name, high) ??
    (measure.worse === -1 && /success|avail|hit/i.test(name) ? (high > 1.5 ? 100 : 1) : undefined);
  // From nothing, any value is an endless rise, so the ratio is bounded.
  const byRatio = saturate(
    Math.log2(high / Math.max(low, high / 64, measure.isSymptom ? 0 : peerLevel / 2)),
    0.6,
  );
  if (ceiling === undefined || high > ceiling * 2) return byRatio;
  const moved = (high - low) / ceiling;
  // A few per cent of failed requests matter, and a few per cent of a processor do not.
  if (measure.isSymptom) return Math.max(saturate(moved, 0.02), byRatio * saturate(moved, 0.005));
  const fullness = measure.worse === -1 ? 1 - low / ceiling : high / ceiling;
  return Math.min(1, saturate(moved, 0.1) * (0.6 + 0.55 * fullness));
}

/** Single values that are far from their baseline twin, or at their limit. */
export function gaugeEvidence(gauges: Gauge[]): Evidence[] {
  return gauges.flatMap(({ service, name, value, normal, max, origin }) => {
    const measure = measureOf(name);
    const common = { kind: 'metric', subject: service, origin, topic: topicsOf(name)[0] } as const;
    const found: Evidence[] = [];
    const limit = max ?? (measure.worse === 1 && !measure.isSymptom ? ceilingOf(name, value) : undefined);
    if (limit && measure.worse !== -1 && value >= NEARLY_FULL * limit) {
      const text = `${name} is ${formatNumber(value)}, and its limit is ${formatNumber(limit)}.`;
      found.push({
        ...common,
        label: `${name} is at its limit`,
        text,
        strength: 0.8 * Math.min(1, value / limit) ** 3,
      });
    }
    if (normal !== undefined && value !== normal && (value - normal) * (measure.worse ?? 0) >= 0) {
      const verb = value > normal ? 'rose' : 'fell';
      // With one sample there is no noise to compare with, so anything short of a doubling counts for little.
      const clarity = saturate(Math.abs(value - normal) / Math.max(Math.min(value, normal), 1e-9), 0.5);
      found.push({
        ...common,
        label: `${name} ${verb}`,
        text: `${name} ${verb} from ${formatNumber(normal)} to ${formatNumber(value)}.`,
        strength:
          measure.weight * sizeOf(name, measure, normal, value) * (measure.worse === -1 ? 1 : clarity),
        mayBeInherited: measure.isSymptom,
      });
    }
    return maxBy(found, ({ strength }) => strength) ?? [];
  });
}
