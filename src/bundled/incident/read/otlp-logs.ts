import { asText, type JsonObject } from '../../../core/json.ts';
import { fieldsOf } from './fields.ts';
import { listAt, textOf, type Locator } from './json.ts';
import { readLogRecords, type LogRecord } from './logs.ts';
import { attributesOf, hexId, itemsAt, ownerOf, plainValue, valueAt } from './otlp.ts';
import type { Reading } from './reading.ts';

/** Each name covers four severity numbers, from 1 on. */
const SEVERITIES = ['trace', 'debug', 'info', 'warn', 'error', 'fatal'];

/** Says whether the document held OTLP logs. */
export function readOtlpLogs(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const resources = itemsAt(document, 'resourceLogs');
  for (const resource of resources) {
    const owner = ownerOf(resource);
    const records = itemsAt(resource, 'scopeLogs', 'instrumentationLibraryLogs')
      .flatMap((scope) => itemsAt(scope, 'logRecords'))
      .map((record) => recordOf(record, locate));
    readLogRecords(
      reading,
      records.map(({ fields, ...rest }) => ({ ...rest, fields: { ...fields, ...owner } })),
    );
  }
  return resources.length > 0;
}

function recordOf(record: JsonObject, locate: Locator): LogRecord {
  const text = (key: string): string => textOf(valueAt(record, key));
  const attributes = attributesOf(listAt(record, 'attributes'));
  const { status, error } = fieldsOf(attributes);
  const exception = ['exception.type', 'exception.message']
    .map((key) => textOf(attributes[key]))
    .filter(Boolean)
    .join(': ');
  const severity = text('severityNumber');
  return {
    text: asText(plainValue(record.body) ?? (text('eventName') || exception)),
    line: locate(Object.keys(record)[0] ?? ''),
    fields: {
      // A time of 0 is one that the source did not know.
      time: [text('timeUnixNano'), text('observedTimeUnixNano')].find((time) => Number(time) > 0),
      level:
        SEVERITIES[Math.ceil(Number(severity) / 4) - 1] ??
        (/^SEVERITY_NUMBER_(?!UN)(.+)/.exec(severity)?.[1] || text('severityText') || undefined),
      trace: hexId(text('traceId')) || undefined,
      span: hexId(text('spanId')) || undefined,
      error: exception || error,
      status,
    },
  };
}
