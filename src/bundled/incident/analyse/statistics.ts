/** Makes the median absolute deviation comparable with a standard deviation. */
const MAD_TO_SIGMA = 1.4826;
/** A metric wanders by this share of its level even when its samples happen to agree. */
export const LEAST_NOISE = 0.05;
/** How many times its noise a change must be to stand out. */
export const MIN_DEVIATIONS = 3;

/** Values in order, of which some are missing. */
export type Sparse = (number | undefined)[];

export function quantile(values: number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const place = (sorted.length - 1) * share;
  const [below = NaN, above = NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The sum of products, over the places where both have a value. */
export function dot(a: Sparse, b: Sparse): number {
  return a.reduce<number>((sum, value = 0, at) => sum + value * (b[at] ?? 0), 0);
}

/** From 0 to 1: the share of one course that a multiple of the other accounts for, where both have a value. */
export function likeness(a: Sparse, b: Sparse): number {
  const shared = (one: Sparse, other: Sparse): Sparse =>
    one.map((value, at) => (other[at] === undefined ? undefined : value));
  const product = dot(a, b);
  return product > 0 ? product ** 2 / (dot(a, shared(a, b)) * dot(b, shared(b, a))) : 0;
}

/** Of the least-squares line. */
export function slopeOf(xs: number[], ys: number[]): number {
  const middle = mean(xs);
  const centred = xs.map((x) => x - middle);
  return dot(centred, ys) / dot(centred, centred) || 0;
}

/** The usual distance from the median. Outliers do not move it. */
export function spread(values: number[]): number {
  const middle = median(values);
  return MAD_TO_SIGMA * median(values.map((value) => Math.abs(value - middle)));
}

/** Rises from 0 towards 1 and is one half at `half`. It never levels off, so that it keeps the order of what it scores. */
export function saturate(value: number, half: number): number {
  return value > 0 ? 1 - half / (value + half) : 0;
}

/** How often something happened among its chances to. */
export interface Rate {
  hits: number;
  of: number;
}

export function ratioOf({ hits, of }: Rate): number {
  return of > 0 ? hits / of : 0;
}

/** How unlikely it is that chance alone raised a rate this much, in powers of ten (Fisher's exact test). */
export function surprise(normal: Rate, now: Rate): number {
  if (normal.of === 0 || ratioOf(now) <= ratioOf(normal)) return 0;
  const hits = normal.hits + now.hits;
  const exactly =
    logChoose(now.of, now.hits) + logChoose(normal.of, normal.hits) - logChoose(normal.of + now.of, hits);
  let [tail, term] = [1, 1];
  for (let count = now.hits; count < Math.min(hits, now.of) && term > 1e-9; count++) {
    term *= ((now.of - count) * (hits - count)) / ((count + 1) * (normal.of - hits + count + 1));
    tail += term;
  }
  return Math.max(0, -(exactly + Math.log(tail)) / Math.LN10);
}

/**
 * From 0 to 1. A system offers hundreds of rates to test, so one chance in ten counts for nothing and one in
 * a thousand stays under a half.
 */
export function certainty(normal: Rate, now: Rate): number {
  return saturate(surprise(normal, now) - 1, 2.5);
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** Stirling's series, which is good to three places from 1 on. */
function logFactorial(n: number): number {
  return n < 1 ? 0 : n * Math.log(n) - n + Math.log(2 * Math.PI * n) / 2 + 1 / (12 * n);
}
