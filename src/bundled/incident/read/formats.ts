import { MusterError } from '../../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { clip } from '../../../core/text.ts';
import { findHeader, openTable, type Row, type Table } from '../../../system/table.ts';
import { alertInPayload } from './alert.ts';
import { readCloudWatch } from './cloudwatch.ts';
import { isNamedLikeConfiguration, looksLikeConfiguration, readConfiguration } from './configuration.ts';
import { isDependencyHeader, readDependencyDocument, readDependencyTable } from './dependencies.ts';
import { readFetchedIncident } from './fetched.ts';
import { columnsOf, fieldsOf } from './fields.ts';
import { looksLikeGit, readGit } from './git.ts';
import { isJsonLines, readDocuments, textOf } from './json.ts';
import { looksLikeLog, readLogLines, readLogTable } from './logs.ts';
import { readLoki } from './loki.ts';
import { readMetricTable } from './metrics.ts';
import { readOtlpLogs } from './otlp-logs.ts';
import { readOtlpMetrics } from './otlp-metrics.ts';
import { readLogList, readPayload } from './payload.ts';
import { readPrometheus } from './prometheus.ts';
import type { Reading, Source } from './reading.ts';
import { Clock } from './time.ts';
import { isSpanHeader, readSpanTable, readTempoSearch, readTraceDocument } from './traces.ts';

const SAMPLE_ROWS = 500;
const HEADER_WITHIN = 30;
/** Keys that give an export away. The first that matches counts. */
const EXPORTS: [Format['kind'], RegExp][] = [
  ['traces', /"(resourceSpans|resource_spans|batches|spans)"\s*:\s*\[/],
  [
    'logs',
    /"resultType"\s*:\s*"streams"|"(result|streams)"\s*:\s*\[\s*\{\s*"stream"|"(resourceLogs|resource_logs)"\s*:/,
  ],
  ['logs', /"(events|logEvents)"\s*:\s*\[\s*\{[^{]*"message"|"results"\s*:\s*\[\s*\[\s*\{/],
  [
    'metrics',
    /"(resultType|resourceMetrics|resource_metrics|MetricDataResults|Datapoints|rootServiceName)"\s*:/,
  ],
  ['map', /"callCount"\s*:|^\{\s*"data"\s*:\s*\[\s*\{\s*"parent"/],
];
/** Each says whether a document was of its kind. */
const READERS = [
  readTraceDocument,
  readTempoSearch,
  readLoki,
  readPrometheus,
  readOtlpLogs,
  readOtlpMetrics,
  readCloudWatch,
  readDependencyDocument,
];
const ALERT_KEYS = /"alerts"\s*:\s*\[[^]*"labels"\s*:|"event_type"\s*:\s*"incident\./;
const PAYLOAD_KEYS = /"(deployment_id|recent_commits|config_snapshot)"\s*:|"logs"\s*:\s*\[/;

/** In the order of reading: the start dates the logs, spans take their lines, and both name the services. */
export const KINDS = ['start', 'traces', 'metrics', 'map', 'logs', 'changes'] as const;

export interface Format {
  kind: (typeof KINDS)[number];
  read: (reading: Reading) => Promise<void>;
}

/** Tells a file's format from its first lines. Its name counts only for configuration, which has no shape of its own. */
export function formatOf(source: Source, head: string[]): Format | undefined {
  if (looksLikeGit(head)) return { kind: 'changes', read: readGit };
  const text = head.join('\n').replace(/^\s*(```\w*\s*)?/, '');
  if (/^(\{\s*["}]|\[\s*["{\]])/.test(text)) return jsonFormat(source, head, text);
  if (isNamedLikeConfiguration(source)) return { kind: 'changes', read: readConfiguration };
  const { columns } = findHeader(head.slice(0, HEADER_WITHIN), { isHeader });
  if (isHeader(columns)) return tableFormat(columns);
  if (looksLikeConfiguration(head)) return { kind: 'changes', read: readConfiguration };
  const isNamedLog = /\.log(\.|$)/i.test(source.parts.at(-1) ?? '');
  return isNamedLog || looksLikeLog(head) ? { kind: 'logs', read: readLogLines } : undefined;
}

function jsonFormat(source: Source, head: string[], text: string): Format {
  const record = tryParseJson(text.split('\n', 1)[0] ?? '');
  const isRecord = isObject(record) && fieldsOf(record).message !== undefined;
  const [kind] = EXPORTS.find(([, keys]) => keys.test(text)) ?? [];
  // A line of a log may have such a key among its own.
  if (kind && !(isRecord && fieldsOf(record).time && isJsonLines(head))) return { kind, read: readJson };
  if (!isJsonLines(head) && (/"(started_at|muster_incident)"\s*:/.test(text) || ALERT_KEYS.test(text)))
    return { kind: 'start', read: readJson };
  if (PAYLOAD_KEYS.test(text) && !isRecord) return { kind: 'logs', read: readJson };
  if (isJsonLines(head) || isRecord) return { kind: 'logs', read: readLogLines };
  return isNamedLikeConfiguration(source)
    ? { kind: 'changes', read: readConfiguration }
    : { kind: 'logs', read: readJson };
}

async function readJson(reading: Reading): Promise<void> {
  let isUnderstood = false;
  let last: unknown;
  for await (const { value, text, locate } of readDocuments(reading)) {
    last = value;
    const items: unknown[] = Array.isArray(value) ? value : [value];
    if (Array.isArray(value) && items.some(isLogRecord)) {
      readLogList(reading, items, locate);
      isUnderstood = true;
      continue;
    }
    for (const document of items.filter(isObject)) {
      const hasStart = [readFetchedIncident, readStart, readAlert]
        .map((read) => read(reading, document))
        .includes(true);
      if (typeof document.query === 'string')
        reading.queries.add({ file: reading.source.name, line: locate('query') }, document.query);
      const hasData =
        READERS.some((read) => read(reading, document, locate)) || readPayload(reading, document, text);
      isUnderstood ||= hasStart || hasData;
    }
  }
  if (!isUnderstood) throw new MusterError('invalid_file', whyNotRead(last));
}

function whyNotRead(document: unknown): string {
  const { status, error, data } = isObject(document) ? document : {};
  if (status === 'error') return `it is the answer to a query that failed: ${clip(textOf(error), 200)}`;
  if (isObject(data) && Array.isArray(data.result) && data.result.length === 0)
    return 'its query matched nothing.';
  if (isObject(data) && data.resultType === 'vector')
    return 'it holds one moment, with nothing to compare it to. Export from query_range.';
  return 'it is JSON, but holds no logs, metrics, spans, alert or started_at.';
}

function isLogRecord(item: unknown): boolean {
  return typeof item === 'string'
    ? looksLikeLog([item])
    : isObject(item) && fieldsOf(item).message !== undefined;
}

function readStart({ source, telemetry, clock }: Reading, { started_at: written }: JsonObject): boolean {
  if (written === undefined) return false;
  const time = clock.read(textOf(written).trim());
  if (time === undefined) {
    telemetry.notes.add(`${source.name}: started_at is not a time. Write it like 2030-01-31T09:30:00Z.`);
  } else if (!source.isBaseline) telemetry.startedAt ??= time;
  return true;
}

function readAlert({ alerts }: Reading, document: JsonObject): boolean {
  const alert = alertInPayload(document);
  if (alert) alerts.push(alert);
  return alert !== undefined;
}

function isHeader(columns: string[]): boolean {
  const clock = new Clock();
  // A line of a log can hold a delimiter and a word such as "time", but a header holds no value.
  if (columns.length < 2 || columns.some((name) => clock.read(name) !== undefined)) return false;
  const at = columnsOf(columns);
  const hasContext = (at.level ?? at.service ?? at.instance) !== undefined;
  return (
    at.time !== undefined ||
    isSpanHeader(columns) ||
    isDependencyHeader(columns) ||
    (at.message !== undefined && hasContext)
  );
}

function tableFormat(columns: string[]): Format {
  const reader =
    (read: (reading: Reading, table: Table, sample: Row[]) => Promise<void>): Format['read'] =>
    async (reading) => {
      const table = await openTable(reading.source.content, { isHeader, isLenient: true });
      await read(reading, table, await sampleOf(table));
    };
  if (isSpanHeader(columns)) return { kind: 'traces', read: reader(readSpanTable) };
  const at = columnsOf(columns);
  if (
    isDependencyHeader(columns) &&
    at.message === undefined &&
    (at.time === undefined || /^created/i.test(columns[at.time] ?? ''))
  )
    return { kind: 'map', read: reader(readDependencyTable) };
  if (at.message !== undefined && at.value === undefined) {
    return {
      kind: 'logs',
      read: async (reading) =>
        readLogTable(reading, await openTable(reading.source.content, { isHeader, isLenient: true })),
    };
  }
  return { kind: 'metrics', read: reader(readMetricTable) };
}

async function sampleOf(table: Table): Promise<Row[]> {
  let sample: Row[] = [];
  try {
    for await (const rows of table.rows) {
      sample = sample.concat(rows);
      if (sample.length >= SAMPLE_ROWS) break;
    }
  } catch (error) {
    // The reader meets the same fault, after it has kept the rows before it.
    if (sample.length === 0) throw error;
  }
  return sample;
}
