// What the AWS command line prints for metrics and logs. Little of it names a service, so the file's name often must.
import { isObject, type JsonObject } from '../../../core/json.ts';
import { clip } from '../../../core/text.ts';
import type { SeriesName } from '../store/series.ts';
import { fieldsOf } from './fields.ts';
import { listAt, textOf, type Locator } from './json.ts';
import { readLogRecords, type LogRecord } from './logs.ts';
import type { Reading } from './reading.ts';
import { fileMetric, isMeasure, ownerOfMetricFile } from './series-names.ts';

const STATISTICS = ['Average', 'Sum', 'Maximum', 'Minimum', 'SampleCount'];
const BALANCER = /\b(?:app|net|targetgroup)\/([^/\s]+)\/[\da-f]{12,}/g;
const STAGE = /^(prod|production|staging|stage|dev|default)$/i;
/** The streams of Container Insights and of FireLens. */
const IN_STREAM = /\.containers\.([^_]+)_|([^/]+)-firelens-[\da-f]{12,}$/;
/** A date, a Lambda version, an instance, a task, or what any container may be called. */
const NAMES_NO_SERVICE = /^\d+$|^\[|^i-[\da-f]+$|^[\da-f-]{12,}$|^(app|main|ecs|aws|default)?$/;

/** Says whether the document was any of CloudWatch's answers. */
export function readCloudWatch(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const isRead = [readMetricData, readStatistics, readEvents, readInsights].some((read) =>
    read(reading, document, locate),
  );
  if (isRead && (document.NextToken ?? document.nextToken))
    reading.telemetry.notes.add(
      `${reading.source.name} is one page of a longer answer. Export the other pages too.`,
    );
  return isRead;
}

function addPoint(
  { source, telemetry, clock, skipped }: Reading,
  name: SeriesName,
  stamp: unknown,
  value: unknown,
  line: number,
): void {
  const time = clock.read(textOf(stamp));
  if (time === undefined || typeof value !== 'number')
    return skipped.add('point', 'without a time or a value', line);
  telemetry.series.add(name, { time, value, isBaseline: source.isBaseline, file: source.name, line });
}

/** `get-metric-data` */
function readMetricData(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const results = listAt(document, 'MetricDataResults');
  for (const { Id: id, Label: label, Timestamps: stamps, Values: values, StatusCode: status } of results) {
    if (status !== undefined && status !== 'Complete')
      reading.telemetry.notes.add(
        `${reading.source.name}: CloudWatch gave ${clip(textOf(status), 40)} for ${clip(textOf(label ?? id), 80)}, so a cause there may be missed.`,
      );
    const [name, line] = [seriesOf(reading, textOf(label), textOf(id)), locate('Values')];
    if (Array.isArray(stamps) && Array.isArray(values))
      stamps.forEach((stamp, index) => addPoint(reading, name, stamp, values[index], line));
  }
  return results.length > 0;
}

/** A label has what tells a result from the others: a namespace, dimensions' values, the metric. An id is the user's own. */
function seriesOf(reading: Reading, label: string, id: string): SeriesName {
  const { services } = reading.telemetry;
  const parts = label
    .replace(BALANCER, '$1')
    .split(/[\s,]+/)
    .filter((part) => part && !/^AWS\/|^[-|:]$/.test(part) && !STAGE.test(part));
  const idParts = /^([a-z]|query|result|id|data|metric)_?\d*$/i.test(id) ? [] : id.split('_');
  // `orders-queue` holds a measure, and is a name all the same.
  const inLabel =
    parts.find((part) => !isMeasure(part)) ??
    parts.slice(0, -1).find((part) => !isMeasure(part.split(/[-_]/)[0] ?? ''));
  const measureAt = idParts.findIndex(isMeasure);
  const inId = (measureAt < 0 ? idParts : idParts.slice(0, measureAt)).join('_');
  const inName = parts.length === 1 ? /^(.+?)[_.:/](.+)$/.exec(parts[0] ?? '') : null;
  if (inName?.[1] && inName[2] && !isMeasure(inName[1]) && isMeasure(inName[2]))
    return { service: services.named(inName[1]), metric: inName[2], labels: '' };
  const metric =
    parts.filter((part) => part !== inLabel).join(' ') ||
    idParts.filter(isMeasure).join('_') ||
    fileMetric(reading);
  return { service: services.named(inLabel ?? (inId || ownerOfMetricFile(reading))), metric, labels: id };
}

/** `get-metric-statistics` */
function readStatistics(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const points = listAt(document, 'Datapoints');
  for (const point of points) {
    const service = reading.telemetry.services.named(ownerOfMetricFile(reading));
    const label = textOf(document.Label) || fileMetric(reading);
    const percentiles = isObject(point.ExtendedStatistics) ? Object.entries(point.ExtendedStatistics) : [];
    const figures = [
      ...STATISTICS.filter((key) => key in point).map((key) => [key, point[key]] as const),
      ...percentiles,
    ];
    const line = locate('Timestamp');
    for (const [statistic, value] of figures) {
      const metric = statistic === 'SampleCount' ? 'sample count' : `${label} ${statistic}`;
      addPoint(
        reading,
        { service, metric, labels: statistic === 'SampleCount' ? label : '' },
        point.Timestamp,
        value,
        line,
      );
    }
  }
  return points.length > 0;
}

/** ECS calls a stream `<prefix>/<container>/<task>`, and Lambda calls a group `/aws/lambda/<function>`. */
function ownerOf(group: unknown, stream: unknown): string | undefined {
  const named = (path: unknown): string | undefined =>
    textOf(path)
      .split(/[/:]/)
      .findLast((part) => !NAMES_NO_SERVICE.test(part));
  return IN_STREAM.exec(textOf(stream))?.slice(1).find(Boolean) ?? named(stream) ?? named(group);
}

/** `get-log-events`, `filter-log-events`, and what a subscription sends. */
function readEvents(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const events = listAt(document, 'events', 'logEvents').filter(({ message }) => typeof message === 'string');
  const records = events.map(({ message, timestamp, logStreamName, logGroupName }): LogRecord => {
    const instance = ownerOf(logGroupName ?? document.logGroup, logStreamName ?? document.logStream);
    return { text: textOf(message), line: locate('message'), fields: { time: textOf(timestamp), instance } };
  });
  readLogRecords(reading, records);
  return events.length > 0;
}

/** `get-query-results`, where each row is a list of fields. */
function readInsights(reading: Reading, { results }: JsonObject, locate: Locator): boolean {
  const rows: unknown[] = Array.isArray(results) ? results : [];
  const records = rows.flatMap((cells): LogRecord[] => {
    const row = Object.fromEntries(
      listAt({ cells }, 'cells').map(({ field, value }) => [textOf(field), value]),
    );
    const { '@log': group, '@logStream': stream, ...rest } = row;
    const { message, ...fields } = fieldsOf(rest);
    if (message === undefined) return [];
    return [
      {
        text: message,
        line: locate(message),
        fields: { ...fields, instance: fields.instance ?? ownerOf(group, stream) },
      },
    ];
  });
  readLogRecords(reading, records);
  return records.length > 0;
}
