import { MusterError } from '../../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { findHeader, openTable, type Row, type Table } from '../../../system/table.ts';
import { alertInPayload } from './alert.ts';
import { isNamedLikeConfiguration, looksLikeConfiguration, readConfiguration } from './configuration.ts';
import { isDependencyHeader, readDependencyDocument, readDependencyTable } from './dependencies.ts';
import { columnsOf, fieldsOf } from './fields.ts';
import { looksLikeGit, readGit } from './git.ts';
import { isJsonLines, readDocuments, textOf } from './json.ts';
import { looksLikeLog, readLogLines, readLogTable } from './logs.ts';
import { readMetricTable } from './metrics.ts';
import { readLogList, readPayload } from './payload.ts';
import { readPrometheus } from './prometheus.ts';
import type { Reading, Source } from './reading.ts';
import { Clock } from './time.ts';
import { isSpanHeader, readSpanTable, readTraceDocument } from './traces.ts';

const SAMPLE_ROWS = 500;
const HEADER_WITHIN = 30;
const TRACE_KEYS = /"(resourceSpans|resource_spans|batches|spans)"\s*:\s*\[/;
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
  if (TRACE_KEYS.test(text)) return { kind: 'traces', read: readJson };
  if (/"resultType"\s*:/.test(text)) return { kind: 'metrics', read: readJson };
  const record = tryParseJson(text.split('\n', 1)[0] ?? '');
  const isRecord = isObject(record) && fieldsOf(record).message !== undefined;
  if (/"callCount"\s*:/.test(text)) return { kind: 'map', read: readJson };
  if (!isJsonLines(head) && (/"started_at"\s*:/.test(text) || ALERT_KEYS.test(text)))
    return { kind: 'start', read: readJson };
  if (PAYLOAD_KEYS.test(text) && !isRecord) return { kind: 'logs', read: readJson };
  if (isJsonLines(head) || isRecord) return { kind: 'logs', read: readLogLines };
  return isNamedLikeConfiguration(source)
    ? { kind: 'changes', read: readConfiguration }
    : { kind: 'logs', read: readJson };
}

async function readJson(reading: Reading): Promise<void> {
  let isUnderstood = false;
  for await (const { value, text, locate } of readDocuments(reading)) {
    const items: unknown[] = Array.isArray(value) ? value : [value];
    if (Array.isArray(value) && items.some(isLogRecord)) {
      readLogList(reading, items, locate);
      isUnderstood = true;
      continue;
    }
    for (const document of items.filter(isObject)) {
      const hasStart = readStart(reading, document) || readAlert(reading, document);
      const hasData =
        readTraceDocument(reading, document, locate) ||
        readPrometheus(reading, document, locate) ||
        readDependencyDocument(reading, document) ||
        readPayload(reading, document, text);
      isUnderstood ||= hasStart || hasData;
    }
  }
  if (!isUnderstood) {
    throw new MusterError(
      'invalid_file',
      'it is JSON, but holds no logs, spans, range query, payload or started_at.',
    );
  }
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
  if (isDependencyHeader(columns) && (at.time ?? at.message) === undefined)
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
