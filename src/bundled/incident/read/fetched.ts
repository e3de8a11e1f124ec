// What a folder of fetched telemetry holds beyond its sources' own formats: the alert and the notes.
import { MusterError } from '../../../core/errors.ts';
import { isObject, type JsonObject } from '../../../core/json.ts';
import { textOf } from './json.ts';
import type { Reading } from './reading.ts';

export const FETCHED_FORMAT = 1;

const textsOf = (list: unknown): string[] => (Array.isArray(list) ? list.map(textOf) : []);

/** Reads its `incident.json`, and says whether the document was that. */
export function readFetchedIncident(
  { telemetry, alerts }: Reading,
  { muster_incident: format, alert, notes }: JsonObject,
): boolean {
  if (format === undefined) return false;
  if (format !== FETCHED_FORMAT)
    throw new MusterError('invalid_file', 'a newer Muster saved it. Upgrade to read it.');
  if (isObject(alert)) {
    const startedAt = typeof alert.startedAt === 'number' ? alert.startedAt : undefined;
    alerts.push({ title: textOf(alert.title), texts: textsOf(alert.texts), startedAt });
  }
  for (const note of textsOf(notes)) telemetry.notes.add(note);
  return true;
}
