import { maxBy } from '../collections.ts';
import { valueAt, valuesOf, type Point } from '../store/series.ts';
import { clarityOf, isCalm, momentOf, noiseOf, normalOf, profileOf, type Course } from './course.ts';
import type { Split } from './periods.ts';
import {
  MIN_DEVIATIONS,
  dot,
  median,
  quantile,
  saturate,
  slopeOf,
  spread,
  type Sparse,
} from './statistics.ts';
import type { Vital } from './vitals.ts';

/** A series follows the load if that leaves less than this share of its normal spread. */
const FOLLOWS_LOAD = 0.8;
const MIN_TO_REGRESS = 10;
const MIN_FOR_SPREAD = 4;
/** With only this many normal samples, a rise is half as sure. */
const FEW_SAMPLES = 1;

/** What a vital did while the alert hurt. Amounts are in its own unit, and more is worse. */
export interface Movement {
  vital: Vital;
  before: number;
  /** Its level at the worst of the alert. */
  after: number;
  /** Its own worst sample in that time. */
  worst: Point;
  /** How much of the change the load does not account for. */
  rise: number;
  /** The same for each moment. */
  excess: Sparse;
  noise: number;
  /** From 0 to 1: how surely the rise is more than noise. */
  clarity: number;
}

/** The traffic that comes into the alerted service, as the measure of the whole system's load. */
export interface Load {
  at: (time: number) => number;
  /** By what share it is above any that was seen before. */
  unfamiliar: number;
}

export interface Setting {
  course: Course;
  split: Split;
  load?: Load;
}

/** Absent when there is nothing to compare: no samples while it hurt, or none of its normal level. */
export function movementOf(vital: Vital, { course, split, load }: Setting): Movement | undefined {
  const { points, worse } = vital;
  const normal = normalOf(points, course, split);
  const seen = changeIn(vital, normal, course);
  const painful = points.filter((point) => !isCalm(course, momentOf(course, point)));
  const worst = maxBy(painful, ({ value }) => value * worse);
  if (!seen || !worst) return undefined;

  const slope = load ? slopeOn(load, normal, worse) : 0;
  const unloaded = (some: Point[]): Point[] =>
    load && slope
      ? some.map((point) => ({ ...point, value: point.value - slope * load.at(point.time) }))
      : some;
  const own =
    (slope ? changeIn({ ...vital, points: unloaded(points) }, unloaded(normal), course) : undefined) ?? seen;
  // A share of successes is far from nothing, and still any fall in it counts.
  const level = worse > 0 ? seen.before : 0;
  // Latency is as noisy as it is high, and it may have drifted since the baseline.
  const usual = vital.sign === 'latency' ? median(valuesOf(normal)) : 0;
  const noise = Math.max(
    noiseOf(valuesOf(unloaded(normal)), level) * (usual > 0 ? Math.max(1, level / usual) : 1),
    own.calm.length >= MIN_FOR_SPREAD ? spread(own.calm) : 0,
    // Under a load never seen, a rise in proportion to it is as likely as not to be innocent.
    (level * (load?.unfamiliar ?? 0)) / MIN_DEVIATIONS,
  );
  // A count that did not exist was nothing all along.
  const samples = Math.max(normal.length, own.calm.length - 1);
  const certainty = samples === 0 && vital.form === 'total' ? 1 : saturate(samples, FEW_SAMPLES);
  const rise = own.step * worse;
  return {
    vital,
    before: seen.before,
    after: seen.before + seen.step,
    worst,
    rise,
    excess: own.excess.map((value) => value && value * worse),
    noise,
    clarity: clarityOf(rise, noise) * certainty,
  };
}

export function loadOf({ vital: { points }, before, after }: Movement, { course, split }: Setting): Load {
  const highest = Math.max(quantile(valuesOf(normalOf(points, course, split)), 0.99) || 0, before);
  return {
    at: (time) => valueAt(points, time),
    unfamiliar: highest > 0 ? Math.max(0, after / highest - 1) : 0,
  };
}

interface Change {
  before: number;
  step: number;
  excess: Sparse;
  calm: number[];
}

/** The calm moments are the better measure of normal: a baseline may be from another day, or another release. */
function changeIn(vital: Vital, normal: Point[], course: Course): Change | undefined {
  const profile = profileOf(vital.points, course);
  const calm = profile.flatMap((value, at) => (value !== undefined && isCalm(course, at) ? value : []));
  const before = calm.length > 0 ? median(calm) : usualLevel(vital, normal);
  if (before === undefined) return undefined;
  const excess = profile.map((value) => (value === undefined ? undefined : value - before));
  const pain = course.pain.map((weight, at) => (profile[at] === undefined ? 0 : weight));
  return { before, step: dot(excess, pain) / dot(pain, pain), excess, calm };
}

function usualLevel({ form, isOccasional }: Vital, normal: Point[]): number | undefined {
  if (normal.length > 0 && !isOccasional) return median(valuesOf(normal));
  // A count begins to exist with its first event. Any other series that is there only when it hurts belongs to
  // a call that is not normally made, and what changed is the caller.
  return form === 'total' ? 0 : undefined;
}

/** How much a series normally changes with each unit of load. Nothing, unless that is for the worse. */
function slopeOn(load: Load, normal: Point[], worse: number): number {
  if (normal.length < MIN_TO_REGRESS) return 0;
  const [loads, values] = [normal.map(({ time }) => load.at(time)), valuesOf(normal)];
  const slope = slopeOf(loads, values);
  // An old outage in the baseline can tilt the line, which then fits the ordinary samples worse than none.
  const left = spread(values.map((value, at) => value - slope * (loads[at] ?? 0)));
  return slope * worse > 0 && left < FOLLOWS_LOAD * spread(values) ? slope : 0;
}
