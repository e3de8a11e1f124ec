import { MusterError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { Row, Table } from '../../system/table.ts';
import { shareOf } from '../collections.ts';
import type { SeriesName } from '../store/series.ts';
import { columnsOf, fieldOf, fieldsOf, rowReader, serviceOf } from './fields.ts';
import { listAt, type Locator } from './json.ts';
import { decimalMarkOf, isBlank, parseNumber, type DecimalMark } from './numbers.ts';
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
const NOT_A_SERVICE =
  /^(avg|average|mean|max|min|sum|total|used|free|active|node|process|container|system|jvm|go)$/i;
const SELECTOR = /^([^{]*)\{(.*)\}$/;
const IDENTITY_FIELDS = new Set(['time', 'service', 'instance', 'source', 'metric']);
const ROW_NUMBER = /^(|id|index|row|unnamed: \d+)$/i;

/** Reads a wide table (a column for each metric) or a long one (a row for each value). */
export async function readMetricTable(reading: Reading, table: Table, sample: Row[]): Promise<void> {
  const { source, telemetry, clock, skipped } = reading;
  const { columns } = table;
  const at = columnsOf(columns);
  const nameAt = at.metric ?? (at.value === undefined ? undefined : at.operation);
  const timeIn = timeReader(columns);
  const timed = sample.filter(({ cells }) => clock.read(timeIn(cells)) !== undefined);
  const cellsOf = (index: number): string[] => timed.map(({ cells }) => cells[index] ?? '');
  const others = [...columns.keys()].filter(
    (index) =>
      !IDENTITY_FIELDS.has(fieldOf(columns[index] ?? '') ?? '') && !ROW_NUMBER.test(columns[index] ?? ''),
  );
  const isText = (cell: string): boolean => !isBlank(cell) && parseNumber(cell) === undefined;
  const isLong = nameAt !== undefined && at.value !== undefined;
  const values = others.filter((index) =>
    isLong ? index === at.value : shareOf(cellsOf(index), isText) < 0.5,
  );
  // A text that differs in most rows is a comment, and would make a series of each row.
  const labels = [at.instance ?? at.source, ...others.filter((index) => !values.includes(index))].filter(
    (index) =>
      index !== undefined &&
      index !== nameAt &&
      (!others.includes(index) || tellsApart(timed, timeIn, index)),
  );
  if (timed.length === 0 || values.length === 0) throw noMetrics(sample, timeIn, timed.length > 0);

  const mark = markOf(reading, table, values.flatMap(cellsOf));
  const fieldsIn = rowReader(columns);
  const hasOwner = (at.service ?? at.instance ?? at.source) !== undefined;
  const nameOf = seriesNamer(reading, isLong ? cellsOf(nameAt) : values.map((index) => columns[index] ?? ''));
  for await (const rows of table.rows) {
    reading.signal.throwIfAborted();
    for (const { line, cells } of rows) {
      const time = clock.read(timeIn(cells));
      const service = serviceOf(fieldsIn(cells), telemetry.services);
      if (time === undefined) skipped.add('row', 'without a readable time', line, timeIn(cells));
      else if (cells.slice(columns.length).some(Boolean))
        skipped.add('row', 'with more cells than the header', line);
      else if (
        hasOwner &&
        !service &&
        timed.some((row) => serviceOf(fieldsIn(row.cells), telemetry.services))
      ) {
        skipped.add('row', 'without a service', line);
      } else {
        const rowLabels = labels.map((index) => cells[index ?? -1]).join(' ');
        for (const index of values) {
          const cell = cells[index] ?? '';
          const value = parseNumber(cell, mark);
          if (value === undefined) {
            if (!isBlank(cell)) skipped.add('cell', 'without a readable number', line, cell);
            continue;
          }
          const metric =
            (index === at.value ? (cells[nameAt ?? -1] ?? fileMetric(reading)) : columns[index]) ?? '';
          const name = service ? { service, metric, labels: rowLabels } : nameOf(metric, rowLabels);
          telemetry.series.add(name, { time, value, isBaseline: source.isBaseline, file: source.name, line });
        }
      }
    }
  }
}

/** Reads the answer to a range query, and says whether the document was one. */
export function readPrometheus(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const { source, telemetry, clock } = reading;
  const results = listAt(isObject(document.data) ? document.data : document, 'result');
  const matrix = results.filter((result) => Array.isArray(result.values));
  for (const result of matrix) {
    const name = labelledSeries(reading, isObject(result.metric) ? result.metric : {});
    const line = locate('values');
    for (const [stamp, cell] of (result.values as unknown[]).filter((pair) => Array.isArray(pair))) {
      const [time, value] = [clock.read(String(stamp)), parseNumber(String(cell))];
      if (time === undefined || value === undefined) continue;
      telemetry.series.add(name, { time, value, isBaseline: source.isBaseline, file: source.name, line });
    }
  }
  return matrix.length > 0;
}

function labelledSeries(reading: Reading, { __name__: name, ...labels }: JsonObject): SeriesName {
  const { services } = reading.telemetry;
  const service = serviceOf(fieldsOf(labels), services) ?? services.named(fallbackOwner(reading.source));
  const rest = Object.entries(labels).filter(([, value]) => value !== service);
  return {
    service,
    metric: typeof name === 'string' && name ? name : fileMetric(reading),
    labels: rest.map(([key, value]) => `${key}=${String(value)}`).join(' '),
  };
}

/** A query's answer or a dashboard's export may name its metric only in the file's name. */
function fileMetric({ source }: Reading): string {
  return stemOf(source.parts.at(-1) ?? '');
}

/** For tables with no column for the service: finds it in each metric's name. */
function seriesNamer(reading: Reading, metrics: string[]): (metric: string, labels: string) => SeriesName {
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
      const pairs = [...selector.matchAll(/(\w+)="?([^",]*)/g)].map(([, key, value]) => [key, value]);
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

/** The time may be in two columns, a date and a clock. */
function timeReader(columns: string[]): (cells: string[]) => string {
  const time = columnsOf(columns).time ?? 0;
  const date = columns.findIndex((name, index) => index !== time && /^date$/i.test(name));
  return (cells) => {
    const cell = cells[time] ?? '';
    return date >= 0 && /^\d\d?:/.test(cell) ? `${cells[date]} ${cell}` : cell;
  };
}

/** Whether a column has several values at one time, each of which comes back at other times. */
function tellsApart(rows: Row[], timeIn: (cells: string[]) => string, index: number): boolean {
  const distinct = (key: (cells: string[]) => string): number =>
    new Set(rows.map(({ cells }) => key(cells))).size;
  const [times, values] = [distinct(timeIn), distinct((cells) => cells[index] ?? '')];
  return values <= rows.length / 2 && (times < rows.length || values === 1);
}

function markOf({ source, telemetry }: Reading, { delimiter }: Table, cells: string[]): DecimalMark {
  const proven = decimalMarkOf(cells);
  if (proven) return proven;
  const mark = delimiter === ';' && cells.some((cell) => cell.includes(',')) ? ',' : '.';
  const unclear = cells.find((cell) => (delimiter === ';' ? /\d[.,]\d/ : /\d,\d/).test(cell));
  if (unclear) telemetry.notes.add(`${source.name}: "${unclear}" was read as ${parseNumber(unclear, mark)}.`);
  return mark;
}

function noMetrics(sample: Row[], timeIn: (cells: string[]) => string, hasTimes: boolean): MusterError {
  const [first] = sample;
  const badTime =
    first && `"${timeIn(first.cells)}" on line ${first.line} is not a time. Use ISO 8601 or Unix time.`;
  return new MusterError(
    'invalid_file',
    hasTimes ? 'no column holds numbers.' : (badTime ?? 'it has no rows.'),
  );
}
