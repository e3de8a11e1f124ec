import { groupBy, maxBy, sumOf } from '../collections.ts';
import type { LogStore } from '../store/logs.ts';
import type { Span } from '../store/spans.ts';
import type { Telemetry } from '../store/telemetry.ts';
import { levelsOf } from './measures.ts';
import { median, quantile, spread, surprise } from './statistics.ts';

const MIN_BEFORE = 3;
const MIN_AFTER = 2;
const LOG_BINS = 60;
/** In powers of ten. Every place in every series is tried, so chance alone gives 3 or 4. */
const MIN_SURPRISE = 5;
/** A problem's first appearance is one place to try, not many, so it needs this much less. */
const NEVER_BEFORE = 2;
/** Shifts that are this clear are not ranked further: the earliest of them wins, as a cause comes before its effects. */
const CLEAR_SURPRISE = 15;

interface Shift {
  time: number;
  surprise: number;
}

/** When behaviour changed, by the clearest shift in a metric, in a log's mix of lines, or in spans. */
export function findChangePoint({ series, logs, spans }: Telemetry): number | undefined {
  const metricShifts = series.all().map((one) => {
    const points = levelsOf(one).filter(({ isBaseline }) => !isBaseline);
    return findShift(points.map(({ time, value }) => [time, value]));
  });
  const shifts = [...metricShifts, ...logShifts(logs), ...spanShifts(spans.traces())]
    .filter((shift): shift is Shift => shift !== undefined && shift.surprise >= MIN_SURPRISE)
    .sort((a, b) => a.time - b.time);
  return maxBy(shifts, (shift) => Math.min(shift.surprise, CLEAR_SURPRISE))?.time;
}

/** The place that best divides a series into two levels. Points are `[time, value]`, in order. */
function findShift(points: [number, number][]): Shift | undefined {
  const values = points.map(([, value]) => value);
  // One spike is not a new level.
  const smooth = values.map((value, at) => {
    const [before = value, after = value] = [
      values[at - 1] ?? values[at + 2],
      values[at + 1] ?? values[at - 2],
    ];
    return Math.max(Math.min(before, value), Math.min(Math.max(before, value), after));
  });
  const total = sumOf(smooth, (value) => value);
  let [sum, best, bestGain] = [0, 0, 0];
  for (let size = 1; size <= values.length - MIN_AFTER; size++) {
    sum += smooth[size - 1] ?? 0;
    const gain = (sum - (total * size) / values.length) ** 2 / (size * (values.length - size));
    if (size >= MIN_BEFORE && gain > bestGain) [best, bestGain] = [size, gain];
  }
  if (best === 0) return undefined;

  const [before, after] = [values.slice(0, best), values.slice(best)];
  const level = median(before);
  const step = median(after) - level;
  const noise = Math.max(spread(before), Math.abs(level) * 0.1, Math.abs(step) / 50);
  if (!(Math.abs(step) > 3 * noise)) return undefined;
  // A ramp divides best in its middle, but began where it left the old level.
  const hasLeft = (value = level): boolean => (value - level) * Math.sign(step) > 3 * noise;
  while (best > MIN_BEFORE && hasLeft(values[best - 1])) best--;
  const strength =
    Math.min(Math.abs(step) / noise, 10) * Math.log10(Math.min(before.length, after.length) * 2);
  return { time: points[best]?.[0] ?? 0, surprise: strength };
}

/** Where the share of lines changes most, for each kind of warning or error. */
function logShifts(logs: LogStore): (Shift | undefined)[] {
  const { from, to } = logs.range;
  if (!(to > from)) return [];
  const templates = logs
    .templates()
    .map((template) => ({ template, counts: template.timeline.binned(from, to + 1, LOG_BINS) }));
  const totals = Array.from({ length: LOG_BINS }, (_, bin) =>
    sumOf(templates, ({ counts }) => counts[bin] ?? 0),
  );
  const all = sumOf(totals, (count) => count);
  return templates
    .filter(({ template }) => template.level !== 'info')
    .map(({ template, counts }) => {
      const own = sumOf(counts, (count) => count);
      const before = { hits: 0, of: 0 };
      const shifts = counts.slice(0, -1).map((count, bin): Shift => {
        [before.hits, before.of] = [before.hits + count, before.of + (totals[bin] ?? 0)];
        const rounded = { hits: Math.round(before.hits), of: Math.round(before.of) };
        const after = { hits: Math.round(own) - rounded.hits, of: Math.round(all) - rounded.of };
        const edge = from + ((bin + 1) * (to + 1 - from)) / LOG_BINS;
        const first = rounded.hits === 0 ? template.samples.first?.time : undefined;
        const hasDoubled = after.hits * rounded.of > 2 * rounded.hits * after.of;
        return {
          time: Math.floor((first ?? edge) / 1000) * 1000,
          surprise: hasDoubled ? surprise(rounded, after) + (rounded.hits === 0 ? NEVER_BEFORE : 0) : 0,
        };
      });
      return maxBy(shifts, (shift) => shift.surprise);
    });
}

/** Looks at each operation's durations and failures, and at how many spans and log lines lie directly in it. */
function spanShifts(traces: Span[][]): (Shift | undefined)[] {
  const samples = traces.flatMap((spans) => {
    const children = groupBy(spans, ({ parent }) => parent);
    return spans.map((span) => ({
      span,
      steps: (children.get(span.id)?.length ?? 0) + (span.logs?.length ?? 0),
    }));
  });
  const current = samples.filter(({ span }) => !span.isBaseline).sort((a, b) => a.span.start - b.span.start);
  return [...groupBy(current, ({ span }) => `${span.service}\n${span.operation}`).values()].flatMap(
    (group) => {
      // Single requests are too noisy, so each point stands for a few.
      const size = Math.max(3, Math.ceil(group.length / 100));
      const batches = [...groupBy(group.entries(), ([at]) => Math.floor(at / size)).values()];
      const measures = [
        ({ span }: (typeof group)[number]) => span.duration,
        ({ span }: (typeof group)[number]) => Number(span.failed),
        ({ steps }: (typeof group)[number]) => steps,
      ];
      return measures.map((measure) =>
        findShift(
          batches.map((batch) => [
            batch[0]?.[1].span.start ?? 0,
            quantile(
              batch.map(([, sample]) => measure(sample)),
              0.7,
            ),
          ]),
        ),
      );
    },
  );
}
