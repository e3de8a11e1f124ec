// An alert fires minutes after the trouble begins, since its rule averages and then waits. This finds the beginning.
import { median, spread } from '../analyse/statistics.ts';

const MIN_NORMAL_POINTS = 3;
const MIN_DEVIATIONS = 5;
/** Of the normal level. A steady series has next to no spread, and any move would count. */
const LEAST_CHANGE = 0.25;

export type Points = [time: number, value: number][];

/** When a series that is far from its early level at `alertAt` left that level for good. */
export function departureOf(all: Points, alertAt: number): number | undefined {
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
