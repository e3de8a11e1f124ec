import { groupBy } from '../collections.ts';
import { stepOf, valuesOf, type Point } from '../store/series.ts';
import type { Split } from './periods.ts';
import { LEAST_NOISE, MIN_DEVIATIONS, mean, median, quantile, spread, type Sparse } from './statistics.ts';
import type { Vital } from './vitals.ts';

/** The clarity of a change that is three times the noise. */
export const CLEAR = 0.5;
/** The incident is cut into at most this many moments, and as many before its start are looked at. */
const MOMENTS = 10;
/** A moment is calm when it has less than this share of the worst one's symptom. */
const CALM = 0.25;
/** Nine in ten steps of a normally distributed series are within this many of its standard deviations. */
const STEP_TO_SIGMA = 2.33;

/** Equal stretches of time around the start, in which series that were sampled at different times can be compared. */
export interface Moments {
  from: number;
  width: number;
  count: number;
  /** How many of them lie before the start. */
  leadIn: number;
}

/** When it hurt. */
export interface Course extends Moments {
  /** For each moment, from 0 for calm to 1 for the worst. */
  pain: number[];
}

export function momentsOf({ points }: Vital, { start: given }: Split): Moments | undefined {
  const current = points.filter(({ isBaseline }) => !isBaseline);
  const [first, last] = [current[0]?.time, current.at(-1)?.time];
  if (first === undefined || last === undefined) return undefined;
  const start = Math.max(given ?? first, first);
  if (last < start) return undefined;
  const step = stepOf(current);
  const width = step * Math.ceil((last - start + 1) / step / MOMENTS);
  const leadIn = Math.min(MOMENTS, Math.ceil((start - first) / width));
  return {
    from: start - leadIn * width,
    width,
    count: leadIn + Math.floor((last - start) / width) + 1,
    leadIn,
  };
}

export function momentOf({ from, width }: Moments, { time, isBaseline }: Point): number {
  return isBaseline ? -1 : Math.floor((time - from) / width);
}

/** The mean in each moment. */
export function profileOf(points: Point[], moments: Moments): Sparse {
  const groups = groupBy(points, (point) => momentOf(moments, point));
  return Array.from({ length: moments.count }, (_, at) => {
    const own = groups.get(at);
    return own && mean(valuesOf(own));
  });
}

/** All that is known without a series of the symptom: calm until the start, and pain from then on. */
export function plainCourse(moments: Moments): Course {
  return { ...moments, pain: Array.from({ length: moments.count }, (_, at) => Number(at >= moments.leadIn)) };
}

/**
 * The course that the symptom's own series took. An alert's start is only roughly the fault's, which may have
 * begun before it and ended soon after. The less the series stands out, the more the plain course counts.
 */
export function courseOf({ points, worse }: Vital, moments: Moments, split: Split): Course {
  const plain = plainCourse(moments);
  const profile = profileOf(points, moments).map((value) => value && value * worse);
  const known = (values: Sparse): number[] => values.filter((value) => value !== undefined);
  const normal = normalOf(points, plain, split).map(({ value }) => value * worse);
  const [usual, lately] = [median(normal), quantile(known(profile.slice(0, moments.leadIn)), CALM)];
  const peak = Math.max(...known(profile.slice(moments.leadIn)));
  const noise = noiseOf(normal, worse > 0 ? usual : 0);
  const wasAlreadyIll = lately - usual > Math.max(peak - lately, MIN_DEVIATIONS * noise);
  const floor = wasAlreadyIll || Number.isNaN(lately) ? usual : lately;
  if (!(peak > floor)) return plain;
  const trust = clarityOf(peak - floor, noise);
  const pain = plain.pain.map((assumed, at) => {
    const value = profile[at];
    if (value === undefined) return wasAlreadyIll ? 1 : assumed;
    return trust * Math.min(1, Math.max(0, (value - floor) / (peak - floor))) + (1 - trust) * assumed;
  });
  return { ...moments, pain };
}

export function isCalm({ pain }: Course, moment: number): boolean {
  return (pain[moment] ?? 0) < CALM;
}

/** The points that show normal behaviour. Those just before the start are left out if it already hurt. */
export function normalOf(points: Point[], course: Course, split: Split): Point[] {
  return points.filter(
    (point) =>
      split.periodOf(point.time, point.isBaseline) === 'normal' && isCalm(course, momentOf(course, point)),
  );
}

/** How far a series strays by itself. Its steps show the spikes that a median would overlook. */
export function noiseOf(values: number[], level: number): number {
  const steps = values.slice(1).map((value, at) => Math.abs(value - (values[at] ?? value)));
  return Math.max(
    spread(values) || 0,
    quantile(steps, 0.9) / STEP_TO_SIGMA || 0,
    Math.abs(level) * LEAST_NOISE || 0,
  );
}

/** From 0 to 1: how surely a rise is more than noise. */
export function clarityOf(rise: number, noise: number): number {
  return rise > 0 ? 1 / (1 + ((MIN_DEVIATIONS * noise) / rise) ** 2) : 0;
}
