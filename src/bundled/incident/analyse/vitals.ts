import { groupBy, maxBy, shareOf, sumOf } from '../collections.ts';
import { stepOf, type Point, type Series } from '../store/series.ts';
import { spaced } from '../words.ts';
import { isCounter, measureOfSeries, ratesOf, type Sign } from './measures.ts';
import { median } from './statistics.ts';

const PERCENTILE = /\b(p ?\d{2,3}|\d\d(th)?|percentile|quantile|median|max|maximum)\b/;
/** An `error_rate` is a share of requests, and an `errors_rate` is so many a second. */
const COUNT = /\b(count|total|sum|second|errors|failures|failed|timeouts|exceptions)\b/;
const SHARE = /\b(ratio|share|percent\w*|pct|fraction)\b/;
const REQUESTS =
  /\b(requests?|req|rps|qps|ops|throughput|workload|traffic|calls|invocations|handled|count rate|sample count)\b/;
const NOT_REQUESTS = /\b(bytes|size|packets|flight|progress|active|bucket)\b/;

/** A series of one of the signs that pass between services, ready to be compared. */
export interface Vital {
  series: Series;
  sign: Sign;
  /** Vitals of one name have the same unit in every service. */
  name: string;
  /** With its labels, where the service has several series of that name. */
  title: string;
  /** Only means and totals add up along calls. */
  form: 'mean' | 'percentile' | 'total';
  worse: 1 | -1;
  /** How many services have its metric. */
  peers: number;
  /** It has under half the samples that its metric has in most services. */
  isOccasional: boolean;
  /** In order of time, with a counter as its rate. */
  points: Point[];
}

/** The latency, errors and traffic of each service that has any. */
export function vitalsOf(all: Series[]): Map<string, Vital[]> {
  const vitals = [...groupBy(all, ({ metric }) => metric).values()].flatMap(vitalsOfMetric);
  const byService = groupBy(vitals, ({ series }) => series.service);
  return new Map([...byService].map(([service, own]) => [service, withTraffic(withMeans(own))]));
}

/** Whether a series is one that `vitalsOf` speaks for. */
export function isVital(series: Series): boolean {
  return signOf(series) !== undefined;
}

function signOf(series: Series): Sign | undefined {
  const { sign, worse } = measureOfSeries(series);
  const words = spaced(series.metric);
  // A histogram of durations also counts its requests.
  if (sign === 'latency' && words.endsWith(' count')) return 'traffic';
  if (sign) return sign;
  return !worse && REQUESTS.test(words) && !NOT_REQUESTS.test(words) ? 'traffic' : undefined;
}

function vitalsOfMetric(all: Series[]): Vital[] {
  const signed = all.flatMap((series) => {
    const sign = series.metric.endsWith('_bucket') ? undefined : signOf(series);
    return sign ? { series, sign, points: series.points.toSorted((a, b) => a.time - b.time) } : [];
  });
  // One steady series may look like a counter, and an idle counter like none, so the metric's series vote.
  const varying = signed.filter(({ points }) => points.some(({ value }) => value !== points[0]?.value));
  const areCounters = shareOf(varying, ({ series, points }) => isCounter(series, points)) > 0.5;
  const byService = groupBy(all, ({ service }) => service);
  const usualLength = median(signed.map(({ points }) => points.length));
  return signed.map(({ series, sign, points }) => {
    const name = [series.metric, /\bquantile=\S+/.exec(series.labels)?.[0]].filter(Boolean).join(' ');
    const worse = measureOfSeries(series).worse ?? 1;
    const words = spaced(name);
    const isTotal =
      areCounters || (worse > 0 && COUNT.test(words) && !SHARE.test(words) && sign !== 'latency');
    const form = isTotal ? 'total' : sign === 'latency' && PERCENTILE.test(words) ? 'percentile' : 'mean';
    const isOccasional = points.length < usualLength / 2;
    const title = byService.get(series.service)?.length === 1 ? name : `${series.metric} (${series.labels})`;
    return {
      series,
      sign,
      name,
      title,
      form,
      worse,
      peers: byService.size,
      isOccasional,
      points: areCounters ? ratesOf(points) : points,
    };
  });
}

/** A histogram's `_sum` grows with traffic as well as with latency. Over its `_count`, it is the mean. */
function withMeans(own: Vital[]): Vital[] {
  const byName = new Map(own.map((vital) => [`${vital.name}\n${vital.series.labels}`, vital]));
  return own.map((vital) => {
    const stem = vital.sign === 'latency' && /^(.*)_sum$/.exec(vital.name)?.[1];
    const count = stem && byName.get(`${stem}_count\n${vital.series.labels}`);
    if (!count) return vital;
    const counts = new Map(count.points.map(({ time, value }) => [time, value]));
    const points = vital.points.flatMap((point) => {
      const requests = counts.get(point.time);
      return requests ? { ...point, value: point.value / requests } : [];
    });
    return {
      ...vital,
      name: `${stem}_mean`,
      title: vital.title.replace('_sum', '_mean'),
      form: 'mean',
      points,
    };
  });
}

/** Leaves a service one series of traffic: the sum over its pods and routes. */
function withTraffic(own: Vital[]): Vital[] {
  const counts = groupBy(
    own.filter(({ sign }) => sign === 'traffic'),
    ({ name }) => name,
  );
  const parts = maxBy(counts.values(), ([first]) => first?.peers ?? 0) ?? [];
  const symptoms = own.filter(({ sign }) => sign !== 'traffic');
  const [first, second] = parts;
  return [
    ...symptoms,
    ...(first && second ? [{ ...first, title: first.name, points: sumOver(parts) }] : parts),
  ];
}

/** Pods are scraped at different times, so the sum is over each round of scrapes. */
function sumOver(parts: Vital[]): Point[] {
  const all = parts.flatMap(({ points }) => points).sort((a, b) => a.time - b.time);
  const longest = maxBy(parts, ({ points }) => points.length)?.points ?? [];
  const step = stepOf(longest);
  const rounds = groupBy(all, ({ time }) => Math.floor((time - (all[0]?.time ?? 0)) / step));
  return [...rounds.values()].flatMap((round) =>
    round[0] ? { ...round[0], value: sumOf(round, ({ value }) => value) } : [],
  );
}
