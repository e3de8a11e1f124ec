import { asText, isObject, type JsonObject } from '../../../core/json.ts';
import { getOrAdd, groupBy, sumOf } from '../collections.ts';
import { serviceOf } from './fields.ts';
import { listAt, textOf, type Locator } from './json.ts';
import { derivedName, FAILED_STATUS, STATUS_LABELS } from './metric-names.ts';
import { attributesOf, itemsAt, ownerOf, valueAt } from './otlp.ts';
import type { Reading } from './reading.ts';
import { fallbackOwner } from './sources.ts';

const FAILED = new RegExp(`^(?:${FAILED_STATUS})$`);
const DELTA = /^1$|DELTA/;
const MAX_RUNNING_TOTALS = 100_000;

interface Sample {
  time: number;
  /** When its count began. */
  start: number;
  /** A gauge's or a sum's value, or how many a histogram has seen. */
  count: number;
  sum: number;
  labels: string;
  /** Absent when it has no status. */
  hasFailed?: boolean;
  line: number;
}

/** Each point of a series may be in a document or a file of its own. */
const runningTotals = new WeakMap<Reading['telemetry'], Map<string, Sample>>();

/** Says whether the document held OTLP metrics. Counters become rates, and histograms a mean and a rate. */
export function readOtlpMetrics(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const { services } = reading.telemetry;
  const resources = itemsAt(document, 'resourceMetrics');
  for (const resource of resources) {
    const owner = ownerOf(resource);
    const service = serviceOf(owner, services) ?? services.named(fallbackOwner(reading.source));
    const attributes = attributesOf(listAt(resource.resource, 'attributes'));
    const replica = owner.instance ?? textOf(attributes['service.instance.id'] ?? attributes['host.name']);
    for (const scope of itemsAt(resource, 'scopeMetrics', 'instrumentationLibraryMetrics'))
      for (const metric of listAt(scope, 'metrics'))
        readMetric(reading, metric, { service, replica }, locate);
  }
  return resources.length > 0;
}

function readMetric(
  reading: Reading,
  metric: JsonObject,
  { service, replica }: { service: string; replica: string },
  locate: Locator,
): void {
  const { source, telemetry } = reading;
  const name = textOf(metric.name);
  const distribution = metric.histogram ?? valueAt(metric, 'exponentialHistogram') ?? metric.summary;
  const data = metric.gauge ?? metric.sum ?? distribution;
  if (!isObject(data)) return;
  const add = (as: string, value: number, { time, line }: Sample, labels: string): void =>
    telemetry.series.add(
      { service, metric: as, labels: `${replica} ${labels}`.trim() },
      { time, value, isBaseline: source.isBaseline, file: source.name, line },
    );
  const samples = itemsAt(data, 'dataPoints')
    .flatMap((point) => sampleOf(reading, point, distribution !== undefined, locate) ?? [])
    .sort((a, b) => a.time - b.time);
  if (!distribution && valueAt(data, 'isMonotonic') !== true) {
    for (const sample of samples) add(name, sample.count, sample, sample.labels);
    return;
  }

  const isDelta = DELTA.test(textOf(valueAt(data, 'aggregationTemporality')));
  const growths = samples.flatMap(
    (sample) => growthOf(reading, `${service}\n${replica}\n${name}`, sample, isDelta) ?? [],
  );
  for (const growth of growths) {
    const { count, sum, time, start, labels } = growth;
    add(
      derivedName(name, distribution ? 'count_rate' : 'rate'),
      (1000 * count) / (time - start),
      growth,
      labels,
    );
    if (distribution && count > 0 && Number.isFinite(sum))
      add(derivedName(name, 'mean'), sum / count, growth, labels);
  }
  // The series of a failing status often begins with the incident, and has no normal of its own.
  const withStatus = growths.filter(({ hasFailed, count }) => hasFailed !== undefined && count > 0);
  for (const [first, ...rest] of groupBy(withStatus, ({ time }) => time).values()) {
    if (!first) continue;
    const failed = sumOf([first, ...rest], ({ hasFailed, count }) => (hasFailed ? count : 0));
    add(derivedName(name, 'error_ratio'), failed / sumOf([first, ...rest], ({ count }) => count), first, '');
  }
}

function sampleOf(
  { clock, skipped }: Reading,
  point: JsonObject,
  isDistribution: boolean,
  locate: Locator,
): Sample | undefined {
  const line = locate('timeUnixNano' in point ? 'timeUnixNano' : 'time_unix_nano');
  const text = (key: string): string => textOf(valueAt(point, key));
  const time = clock.read(text('timeUnixNano'));
  // Protobuf's JSON leaves out a count of 0.
  const count = Number(isDistribution ? text('count') : text('asDouble') || text('asInt') || NaN);
  if (time === undefined || !Number.isFinite(count)) {
    skipped.add('point', 'without a time or a value', line);
    return undefined;
  }
  const attributes = Object.entries(attributesOf(listAt(point, 'attributes'))).map(
    ([key, value]) => [key, asText(value ?? '')] as const,
  );
  const status = attributes.find(([key]) => STATUS_LABELS.includes(key.replaceAll('.', '_')));
  return {
    time,
    start: clock.read(text('startTimeUnixNano')) ?? NaN,
    count,
    sum: Number(text('sum') || NaN),
    labels: attributes
      .map((pair) => pair.join('='))
      .sort()
      .join(' '),
    hasFailed: status && FAILED.test(status[1]),
    line,
  };
}

/** What was counted since the series' last point. The first of a running total, and one after a restart, tell nothing. */
function growthOf(reading: Reading, metric: string, sample: Sample, isDelta: boolean): Sample | undefined {
  const totals = getOrAdd(runningTotals, reading.telemetry, () => new Map<string, Sample>());
  const key = `${reading.source.isBaseline}\n${metric}\n${sample.labels}`;
  const last = totals.get(key);
  if (last || totals.size < MAX_RUNNING_TOTALS) totals.set(key, sample);
  const [earlier, later] = last && last.time > sample.time ? [sample, last] : [last, sample];
  const growth = isDelta
    ? { ...sample, start: sample.start < sample.time ? sample.start : (last?.time ?? NaN) }
    : earlier && {
        ...later,
        line: sample.line,
        start: earlier.time,
        count: later.count - earlier.count,
        sum: later.sum - earlier.sum,
      };
  return growth && growth.start < growth.time && growth.count >= 0 ? growth : undefined;
}
