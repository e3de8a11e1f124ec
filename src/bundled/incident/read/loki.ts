import { isObject, type JsonObject } from '../../../core/json.ts';
import { fieldsOf, type Fields } from './fields.ts';
import { listAt, textOf, type Locator } from './json.ts';
import { readLogRecords } from './logs.ts';
import type { Reading } from './reading.ts';

/** Reads the answer to a log query, or the body of a push, and says whether the document was one. */
export function readLoki(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const listed = listAt(isObject(document.data) ? document.data : document, 'result', 'streams');
  const streams = listed.filter(({ stream, values }) => isObject(stream) && Array.isArray(values));
  for (const { stream, values } of streams) {
    const labels = stream as JsonObject;
    const shared = fieldsIn(labels);
    const records = (values as unknown[])
      .filter((entry) => Array.isArray(entry))
      .map(([stamp, text, metadata]: unknown[]) => {
        const more = isObject(metadata) ? (metadata.structuredMetadata ?? metadata) : undefined;
        const fields = {
          ...(isObject(more) ? fieldsIn({ ...labels, ...more }) : shared),
          time: textOf(stamp),
        };
        return { text: textOf(text), line: locate(textOf(stamp)), fields };
      });
    readLogRecords(reading, records);
  }
  return streams.length > 0;
}

function fieldsIn(labels: JsonObject): Fields {
  // Loki fills these in when it finds nothing better.
  const known = Object.entries(labels).filter(
    ([, value]) => value !== 'unknown_service' && value !== 'unknown',
  );
  const { service, instance, source, level, trace, span } = fieldsOf(Object.fromEntries(known));
  return { service, instance: instance ?? source, level, trace, span };
}
