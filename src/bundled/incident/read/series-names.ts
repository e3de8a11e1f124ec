import { asText, type JsonObject } from '../../../core/json.ts';
import { shareOf } from '../collections.ts';
import type { SeriesName } from '../store/series.ts';
import { spaced } from '../words.ts';
import { fieldsOf, serviceOf } from './fields.ts';
import type { Reading } from './reading.ts';
import { fallbackOwner, stemOf } from './sources.ts';

const MEASURE =
  `cpu|mem|memory|rss|heap|gc|disk|diskio|io|net|network|latency|lat|duration|response|rt|p\\d\\d|errors?|
  err|failures?|success|[45]xx|requests?|req|rps|qps|throughput|load|workload|connections?|conns?|pool|sockets?|
  threads?|queue|lag|restarts?|hit|http|grpc`.replace(/\s/g, '');
/** `checkout_cpu`, `cart-api.latency_p99`: the service is what comes before the first word for a measure. */
const SERVICE_THEN_MEASURE = new RegExp(
  `^(?!(?:${MEASURE})[_.:/ ])(.+?)[_.:/ ]+((?:${MEASURE})(?![a-z]).*)$`,
  'i',
);
const IS_MEASURE = new RegExp(`(?<![a-z])(${MEASURE})(?![a-z])`, 'i');
const FIGURE =
  /\b(utili[sz]ation|invocations|throttles|faults?|count|time|bytes|average|sum|maximum|minimum|executions|messages)\b|^\d ?xx/;
const NOT_A_SERVICE =
  /^(avg|average|mean|max|min|sum|total|used|free|active|node|process|container|system|jvm|go)$/i;
const SELECTOR = /^([^{]*)\{(.*)\}$/;

/** The series that a set of Prometheus labels names. */
export function labelledSeries(reading: Reading, { __name__: name, ...labels }: JsonObject): SeriesName {
  const { services } = reading.telemetry;
  const service = serviceOf(fieldsOf(labels), services) ?? services.named(fallbackOwner(reading.source));
  const rest = Object.entries(labels).filter(([, value]) => value !== service);
  return {
    service,
    metric: typeof name === 'string' && name ? name : fileMetric(reading),
    labels: rest.map(([key, value]) => `${key}=${asText(value)}`).join(' '),
  };
}

/** A query's answer or a dashboard's export may name its metric only in the file's name. */
export function fileMetric({ source }: Reading): string {
  return stemOf(source.parts.at(-1) ?? '');
}

export function isMeasure(name: string): boolean {
  return IS_MEASURE.test(spaced(name)) || FIGURE.test(spaced(name));
}

/** `payments`, for `payments-cpu.json` and `payments/latency.json`. */
export function ownerOfMetricFile(reading: Reading): string {
  const { source } = reading;
  const words = fileMetric(reading).split(/(?=[-_.])/);
  const end = words.findIndex(isMeasure);
  return fallbackOwner({
    ...source,
    parts: source.parts.with(-1, (end < 0 ? words : words.slice(0, end)).join('')),
  });
}

/** For tables with no column for the service: finds it in each metric's name. */
export function seriesNamer(
  reading: Reading,
  metrics: string[],
): (metric: string, labels: string) => SeriesName {
  const { source, telemetry } = reading;
  const { services } = telemetry;
  const ownerIn = (metric: string): string | undefined => {
    const owner = SERVICE_THEN_MEASURE.exec(metric)?.[1];
    return owner && !NOT_A_SERVICE.test(owner) ? owner : undefined;
  };
  const arePrefixed = shareOf(metrics, ownerIn) > 0.5;
  const areServices =
    IS_MEASURE.test(fileMetric(reading)) && shareOf(metrics, (name) => IS_MEASURE.test(name)) < 0.5;
  const parse = (metric: string): SeriesName => {
    const [, name, selector] = SELECTOR.exec(metric) ?? [];
    if (selector !== undefined) {
      const pairs = [...selector.matchAll(/\b(\w+)="?([^",]*)/g)].map(([, key, value]) => [key, value]);
      return labelledSeries(reading, { __name__: name, ...Object.fromEntries(pairs) });
    }
    if (areServices)
      return { service: services.ofInstance(metric), metric: fileMetric(reading), labels: metric };
    const prefixes = [...metric.matchAll(/[_.:/ ]/g)].map(({ index }) => metric.slice(0, index));
    const owner =
      prefixes.findLast((prefix) => services.find(prefix)) ?? (arePrefixed ? ownerIn(metric) : undefined);
    if (owner) return { service: services.named(owner), metric: metric.slice(owner.length + 1), labels: '' };
    const service =
      services.mentionedIn(metric.replaceAll('_', ' '))[0] ?? services.named(fallbackOwner(source));
    return { service, metric, labels: '' };
  };
  const parsed = new Map(metrics.map((metric) => [metric, parse(metric)]));
  return (metric, labels) => {
    const name = parsed.get(metric) ?? parse(metric);
    return labels ? { ...name, labels: `${name.labels} ${labels}`.trim() } : name;
  };
}
