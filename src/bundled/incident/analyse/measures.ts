import { groupBy, shareOf } from '../collections.ts';
import type { Point, Series } from '../store/series.ts';
import { spaced } from '../words.ts';
import { saturate } from './statistics.ts';

/** What passes between services: traffic goes down the calls, and latency and errors come back up. */
export type Sign = 'latency' | 'errors' | 'traffic';

/** What a metric measures, as far as its name tells. */
export interface Measure {
  /** How much a shift says that the fault is in this service. */
  weight: number;
  /** The direction that is bad. Absent means either. */
  worse?: 1 | -1;
  /** Callers show it too when a callee does. */
  isSymptom?: boolean;
  sign?: Exclude<Sign, 'traffic'>;
}

export const NEARLY_FULL = 0.9;

/** Every service on a machine shares these. */
const MACHINE = /^(node|host)\b/;

/** The first that matches counts. */
const MEASURES: [RegExp, Measure][] = [
  [MACHINE, { weight: 0.3, worse: 1 }],
  [/^up$|\b(healthy|ready|replicas)\b/, { weight: 0.9, worse: -1 }],
  [/\b(restarts?|oom\w*|throttl\w+|evict\w+)\b/, { weight: 0.95, worse: 1 }],
  [/\bhits?\b|\b(free|idle|available|avail)\b/, { weight: 0.85, worse: -1 }],
  [
    /\b(client|upstream|outbound)\b.*\b(latency|duration|errors?)\b/,
    { weight: 0.3, worse: 1, isSymptom: true },
  ],
  [/\b(success\w*|availability|apdex)\b/, { weight: 0.7, worse: -1, isSymptom: true, sign: 'errors' }],
  [
    /\b(err|errors?|fail\w*|5xx|timeouts?|exceptions?)\b|\b(code|status) 5\d\d\b/,
    { weight: 0.75, worse: 1, isSymptom: true, sign: 'errors' },
  ],
  [/\b(cpu|mem|memory|heap|rss|gc|disk\w*|iops|iowait|miss|misses)\b/, { weight: 0.95, worse: 1 }],
  [
    /\b(latency|lat|duration|response time|rt|p\d\d|ms)\b/,
    { weight: 0.7, worse: 1, isSymptom: true, sign: 'latency' },
  ],
  [
    /\b(pool|connections?|conns?|sockets?|threads?|goroutines?|fds?|queue\w*|lag|backlog)\b/,
    { weight: 0.8, worse: 1, isSymptom: true },
  ],
  // Traffic follows the users, and rises and falls in a healthy system.
  [
    /\b(requests?|req|rps|qps|ops|throughput|load|workload|traffic|bytes|packets|network|syscall|reads?|writes?|count|users)\b/,
    { weight: 0.3 },
  ],
];

export function isAboutTheMachine(name: string): boolean {
  return MACHINE.test(spaced(name));
}

export function measureOf(name: string): Measure {
  const words = spaced(name);
  return MEASURES.find(([pattern]) => pattern.test(words))?.[1] ?? { weight: 0.6, isSymptom: true };
}

export function measureOfSeries({ metric, labels }: Series): Measure {
  return measureOf(`${metric} ${/\b(code|status)\w*=5\d\d/.test(labels) ? 'errors' : ''}`);
}

/** The value at which a metric is full, when its name and its values show that it is a share. */
export function ceilingOf(name: string, highest: number): number | undefined {
  const words = spaced(name);
  if (name.includes('%') || /\b(percent\w*|pct)\b/.test(words)) return 100;
  if (/\b(ratio|util\w*|fraction)\b/.test(words)) return highest > 1.5 ? 100 : 1;
  return undefined;
}

export function isCounter({ metric }: Series, points: Point[]): boolean {
  const steps = points.slice(1).map(({ value }, at) => value - (points[at]?.value ?? 0));
  const isNamed = /_(total|count|sum|bucket)$/i.test(metric) && !/rate\(/.test(metric);
  // A rate that was exported under its counter's name goes down as often as up.
  return isNamed && shareOf(steps, (step) => step < 0) < 0.1 && shareOf(steps, (step) => step > 0) > 0;
}

/** A series in order of time. A counter, which only ever grows, becomes its growth each second. */
export function levelsOf(series: Series): Point[] {
  const points = series.points.toSorted((a, b) => a.time - b.time);
  return isCounter(series, points) ? ratesOf(points) : points;
}

export function ratesOf(points: Point[]): Point[] {
  return [...groupBy(points, ({ isBaseline }) => isBaseline).values()].flatMap((run) =>
    run.flatMap((point, at) => {
      const previous = run[at - 1];
      if (!previous || point.time === previous.time || point.value < previous.value) return [];
      return [{ ...point, value: ((point.value - previous.value) * 1000) / (point.time - previous.time) }];
    }),
  );
}

/** From 0 to 1: whether a shift is large enough to matter, however clear it is. */
export function sizeOf(name: string, measure: Measure, before: number, after: number): number {
  const [low, high] = [
    Math.min(Math.abs(before), Math.abs(after)),
    Math.max(Math.abs(before), Math.abs(after)),
  ];
  const ceiling =
    ceilingOf(name, high) ??
    (measure.worse === -1 && /success|avail|hit/i.test(name) ? (high > 1.5 ? 100 : 1) : undefined);
  // From nothing, any value is an endless rise, so the ratio is bounded.
  const byRatio = saturate(Math.log2(high / Math.max(low, high / 64)), 0.6);
  if (ceiling === undefined || high > ceiling * 2) return byRatio;
  const moved = (high - low) / ceiling;
  // A few per cent of failed requests matter, and a few per cent of a processor do not.
  if (measure.isSymptom) return Math.max(saturate(moved, 0.02), byRatio * saturate(moved, 0.005));
  const fullness = measure.worse === -1 ? 1 - low / ceiling : high / ceiling;
  return Math.min(1, saturate(moved, 0.1) * (0.6 + 0.55 * fullness));
}
