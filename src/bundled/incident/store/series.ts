import { detached } from '../collections.ts';

const MAX_SERIES = 20_000;
const MAX_POINTS = 1_000_000;

export interface Point {
  time: number;
  value: number;
  isBaseline: boolean;
  file: string;
  line: number;
}

export interface SeriesName {
  service: string;
  metric: string;
  /** What tells it from the service's other series of that metric, such as a pod or a route. */
  labels: string;
}

export interface Series extends SeriesName {
  points: Point[];
}

export function valuesOf(points: Point[]): number[] {
  return points.map(({ value }) => value);
}

/** Of points in order of time, the value of the last that is not after a time, or else of the first. */
export function valueAt(points: Point[], time: number): number {
  let [low, high] = [0, points.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((points[middle]?.time ?? 0) <= time) low = middle;
    else high = middle - 1;
  }
  return points[low]?.value ?? 0;
}

/** The usual time between points that are in order, in milliseconds. */
export function stepOf(points: Point[]): number {
  const steps = points.flatMap(({ time }, at) => time - (points[at - 1]?.time ?? time) || []);
  return steps.sort((a, b) => a - b)[steps.length >> 1] ?? 1;
}

/** Holds metrics. When there are too many points, every series keeps an even share of its own. */
export class SeriesStore {
  readonly #series = new Map<string, Series & { seen: number }>();
  #points = 0;
  /** One point in this many is kept. */
  sampling = 1;
  hasLeftOutSeries = false;

  add({ service, metric, labels }: SeriesName, point: Point): void {
    const key = `${service}\n${metric}\n${labels}`;
    let series = this.#series.get(key);
    if (!series) {
      this.hasLeftOutSeries ||= this.#series.size === MAX_SERIES;
      if (this.hasLeftOutSeries) return;
      series = { service, metric: detached(metric), labels: detached(labels), points: [], seen: 0 };
      this.#series.set(detached(key), series);
    }
    if (series.seen++ % this.sampling !== 0) return;
    series.points.push(point);
    if (++this.#points > MAX_POINTS) this.#thin();
  }

  all(): Series[] {
    return [...this.#series.values()];
  }

  #thin(): void {
    this.sampling *= 2;
    this.#points = 0;
    for (const series of this.#series.values()) {
      series.points = series.points.filter((_, index) => index % 2 === 0);
      this.#points += series.points.length;
    }
  }
}
