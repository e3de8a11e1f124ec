// What a folder of fetched telemetry holds beyond its sources' own formats: the alert, the notes and the queries.
import { MusterError } from '../../../core/errors.ts';
import { isObject, type JsonObject } from '../../../core/json.ts';
import { maxBy } from '../collections.ts';
import type { Origin } from '../store/origin.ts';
import { textOf } from './json.ts';
import type { Reading } from './reading.ts';

export const FETCHED_FORMAT = 1;
const MIN_PHRASE_LENGTH = 6;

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

/** The queries that find what stands on the lines of fetched files. */
export class Queries {
  readonly #byPlace = new Map<string, string>();

  add({ file, line }: Origin, query: string): void {
    this.#byPlace.set(`${line} ${file}`, query);
  }

  /** LogQL is narrowed to the lines with the excerpt's longest run of plain words, which no format escapes. */
  find({ file, line }: Origin, excerpt = ''): string | undefined {
    const query = this.#byPlace.get(`${line} ${file}`);
    if (!query?.startsWith('{')) return query;
    const [quoted = ''] = excerpt.replaceAll('[redacted]', '\0').split(/…|\n/, 1);
    const phrase = maxBy(quoted.match(/\b[a-z]+(?: [a-z]+)*\b/gi) ?? [], ({ length }) => length) ?? '';
    return phrase.length < MIN_PHRASE_LENGTH ? query : `${query} |= "${phrase}"`;
  }
}
