import { isObject, type JsonObject } from '../../../core/json.ts';
import type { Row, Table } from '../../../system/table.ts';
import { shareOf } from '../collections.ts';
import { spaced } from '../words.ts';
import { columnsOf, fieldsOf, rowReader, serviceOf, type Fields } from './fields.ts';
import { listAt, textOf, type Locator } from './json.ts';
import { decimalMarkOf, parseNumber, TIME_UNITS } from './numbers.ts';
import { attributesOf, hexId, itemsAt, ownerOf } from './otlp.ts';
import type { Reading } from './reading.ts';
import { fallbackOwner } from './sources.ts';
import { LATEST_TIME } from './time.ts';

const DURATION = /^(?:span )?(?:duration|elapsed|latency|dur)(?: time)?(?: in)? ?(\S*)$/;
const UNIT_WORDS = { ns: /^n/, us: /^([uµμ]|micro)/, ms: /^(ms|milli)/, s: /^s/ };
/** A word, OpenTelemetry's 2, gRPC's codes by number or name, or HTTP's 5xx. */
const FAILURE = /err|fail|^true$|unavailable|deadline|internal|exhausted|aborted|^(?:[2489]|1[0-5]|5\d\d)$/i;
const FAILURE_TAGS = /^(error|otel\.status_code|http\.(response\.)?status_code|rpc\.grpc\.status_code)$/;

export function isSpanHeader(columns: string[]): boolean {
  const at = columnsOf(columns);
  const hasLength = at.end !== undefined || columns.some((name) => DURATION.test(spaced(name)));
  return (
    at.trace !== undefined && at.span !== undefined && hasLength && (at.parent ?? at.message) === at.parent
  );
}

export async function readSpanTable(reading: Reading, table: Table, sample: Row[]): Promise<void> {
  const { clock } = reading;
  const fieldsIn = rowReader(table.columns);
  const durationIn = durationReader(reading, table, sample);
  for await (const rows of table.rows) {
    reading.signal.throwIfAborted();
    for (const { line, cells } of rows) {
      const fields = fieldsIn(cells);
      const start = clock.read(fields.start ?? fields.time ?? '') ?? NaN;
      const duration = durationIn?.(cells) ?? (clock.read(fields.end ?? '') ?? NaN) - start;
      if (fields.error && FAILURE.test(fields.error === '1' ? 'true' : fields.error)) fields.status = 'error';
      addSpan(reading, fields, start, duration, line);
    }
  }
}

/** Reads OTLP or Jaeger JSON, and says whether the document was either. */
export function readTraceDocument(reading: Reading, document: JsonObject, locate: Locator): boolean {
  // Jaeger's api/v3 and Tempo's api/v2 each put OTLP under a key.
  const resources = [document, document.result, document.trace].flatMap((part) =>
    itemsAt(part, 'resourceSpans', 'batches'),
  );
  for (const resource of resources) readOtlp(reading, resource, locate);
  const traces = [document, ...listAt(document, 'data')].filter((trace) => Array.isArray(trace.spans));
  for (const trace of traces) readJaeger(reading, trace, locate);
  return resources.length + traces.length > 0;
}

/** Tempo's search lists traces without their spans, so all that it shows is how long each took. */
export function readTempoSearch(
  { source, telemetry, clock }: Reading,
  document: JsonObject,
  locate: Locator,
): boolean {
  const found = listAt(document, 'traces').filter(({ rootServiceName: root }) => typeof root === 'string');
  for (const {
    rootServiceName: root,
    rootTraceName: operation,
    startTimeUnixNano: start,
    durationMs,
  } of found) {
    const [time, line] = [clock.read(textOf(start)), locate('rootServiceName')];
    if (time === undefined) continue;
    telemetry.series.add(
      { service: telemetry.services.named(textOf(root)), metric: 'duration_ms', labels: textOf(operation) },
      {
        time,
        value: typeof durationMs === 'number' ? durationMs : 0,
        isBaseline: source.isBaseline,
        file: source.name,
        line,
      },
    );
  }
  if (found.length > 0)
    telemetry.notes.add(
      `${source.name} lists traces without their spans. Export each from /api/traces/<id> to see inside.`,
    );
  return found.length > 0;
}

function readOtlp(reading: Reading, resource: JsonObject, locate: Locator): void {
  const { service, instance } = ownerOf(resource);
  for (const scope of itemsAt(resource, 'scopeSpans', 'instrumentationLibrarySpans')) {
    for (const span of listAt(scope, 'spans')) {
      const tags = attributesOf(listAt(span, 'attributes'));
      const fields = { ...fieldsOf(span), service, instance, peer: fieldsOf(tags).peer };
      if (hasFailed(tags)) fields.status = 'error';
      const [start = NaN, end = NaN] = [fields.start, fields.end].map((time) =>
        reading.clock.read(time ?? ''),
      );
      // A span's id also stands in its children, so it is found by a key that only spans have.
      const line = locate('startTimeUnixNano' in span ? 'startTimeUnixNano' : 'start_time_unix_nano');
      addSpan(reading, fields, start, end - start, line);
    }
  }
}

function readJaeger(reading: Reading, trace: JsonObject, locate: Locator): void {
  const processes = isObject(trace.processes) ? trace.processes : {};
  for (const span of listAt(trace, 'spans')) {
    const process = span.process ?? processes[textOf(span.processID)];
    const tags = attributesOf(listAt(span, 'tags'));
    const fields: Fields = {
      parent: textOf(listAt(span, 'references')[0]?.spanID),
      ...fieldsOf(span),
      service: isObject(process) ? textOf(process.serviceName) : undefined,
      peer: fieldsOf(tags).peer,
      status: hasFailed(tags) ? 'error' : undefined,
    };
    addSpan(
      reading,
      fields,
      Number(textOf(span.startTime) || NaN) / 1000,
      Number(textOf(span.duration) || NaN) / 1000,
      locate('operationName'),
    );
  }
}

function addSpan(
  { source, telemetry, skipped }: Reading,
  fields: Fields,
  start: number,
  duration: number,
  line: number,
): void {
  const { services, spans } = telemetry;
  if (!fields.trace || !fields.span || !(start > 0 && duration >= 0 && start + duration < LATEST_TIME)) {
    return skipped.add('span', 'without ids, a start or a length', line);
  }
  spans.add(hexId(fields.trace), {
    id: hexId(fields.span),
    parent: hexId(fields.parent ?? ''),
    service: serviceOf(fields, services) ?? services.named(fallbackOwner(source)),
    operation: fields.operation ?? '',
    start,
    duration,
    failed: fields.status !== undefined && FAILURE.test(fields.status),
    peer: fields.peer && services.named(fields.peer),
    isBaseline: source.isBaseline,
    file: source.name,
    line,
  });
}

function hasFailed(tags: JsonObject): boolean {
  return Object.entries(tags).some(([key, value]) => FAILURE_TAGS.test(key) && FAILURE.test(textOf(value)));
}

/** Reads the column of durations in milliseconds. `undefined` means that the end time is the surer source. */
function durationReader(
  reading: Reading,
  { columns }: Table,
  sample: Row[],
): ((cells: string[]) => number | undefined) | undefined {
  const index = columns.findIndex((name) => DURATION.test(spaced(name)));
  const suffix = DURATION.exec(spaced(columns[index] ?? ''))?.[1] ?? '';
  const written = sample.map(({ cells }) => cells[index] ?? '');
  const mark = decimalMarkOf(written);
  let unit = written.some((cell) => cell.endsWith('s'))
    ? 'ms'
    : Object.entries(UNIT_WORDS).find(([, word]) => word.test(suffix))?.[0];
  if (!unit && columnsOf(columns).end !== undefined) return undefined;
  if (!unit) {
    const fieldsIn = rowReader(columns);
    const spans = sample.map(({ cells }) => ({
      ...fieldsIn(cells),
      length: parseNumber(cells[index] ?? '', mark) ?? 0,
    }));
    unit = likelyUnit(reading, spans);
    reading.telemetry.notes.add(
      `${reading.source.name}: the durations name no unit, and were read as ${unit}.`,
    );
  }
  const scale = TIME_UNITS[unit] ?? 1;
  return (cells) => (parseNumber(cells[index] ?? '', mark) ?? NaN) * scale;
}

/** The smallest unit in which spans last long enough for their children to start within them. */
function likelyUnit({ clock }: Reading, spans: (Fields & { length: number })[]): string {
  const startOf = ({ start, time }: Fields): number => clock.read(start ?? time ?? '') ?? NaN;
  const byId = new Map(spans.map((span) => [`${span.trace} ${span.span}`, span]));
  const pairs = spans.flatMap((child) => {
    const parent = byId.get(`${child.trace} ${child.parent}`);
    const wait = parent ? startOf(child) - startOf(parent) : 0;
    return parent && wait > 0 ? [{ wait, length: parent.length }] : [];
  });
  const fits = (unit: string): boolean =>
    shareOf(pairs, ({ wait, length }) => wait <= length * (TIME_UNITS[unit] ?? 1)) > 0.6;
  return Object.keys(UNIT_WORDS).find(fits) ?? 'ms';
}
