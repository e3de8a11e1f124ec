// Logs and traces are too many to fetch whole, so each service gets a share, for the incident and for a baseline.
import type { JsonObject } from '../../../core/json.ts';
import { plural } from '../../../core/text.ts';
import type { Client } from './client.ts';
import { fileName, type FetchedFile, type Period } from './files.ts';
import { MAX_SERVICES } from './limits.ts';

const MAX_NAMED = 5;

export interface Records {
  documents: JsonObject[];
  /** There were more than the limit. */
  isCut: boolean;
}

export interface RecordSource {
  services: string[];
  /** In words, for one service and period. */
  limit: string;
  /** Several services may give the same document, which its `query` then tells. */
  isShared?: boolean;
  fetch(service: string, period: Period): Promise<Records>;
}

export interface RecordPlan {
  incident: Period;
  /** For a service that has too much in all of that: the part in which it surely hurt. */
  core?: Period;
  /** The first that holds anything is taken. */
  baselines: Period[];
  /** Higher for a service that is more likely to matter. */
  interestOf: (service: string) => number;
}

export async function fetchRecords(
  client: Client,
  source: RecordSource,
  { incident, core, baselines, interestOf }: RecordPlan,
): Promise<FetchedFile[]> {
  const services = source.services.toSorted((a, b) => interestOf(b) - interestOf(a)).slice(0, MAX_SERVICES);
  if (services.length < source.services.length)
    client.note(
      `of ${plural(source.services.length, 'service')}, the ${MAX_SERVICES} nearest to the alert were fetched.`,
    );
  // A service is fetched whole or not at all, since half of it would look like a change.
  const fetched = await client.each(services, 'service', async (service) => {
    let during = await source.fetch(service, incident);
    if (during.isCut && core) during = { ...(await source.fetch(service, core)), isCut: true };
    let before: Records = { documents: [], isCut: false };
    for (const period of baselines)
      if (before.documents.length === 0) before = await source.fetch(service, period);
    return { service, during, before };
  });
  const cut = fetched
    .filter(({ during, before }) => during.isCut || before.isCut)
    .map(({ service }) => service);
  if (cut.length > 0) {
    const more = cut.length > MAX_NAMED ? ` and ${cut.length - MAX_NAMED} more` : '';
    client.note(
      `only the newest ${source.limit} of a period were used for ${cut.slice(0, MAX_NAMED).join(', ')}${more}.`,
    );
  }
  const seen = new Set<unknown>();
  const isNew = ({ query }: JsonObject): boolean => !source.isShared || seen.size < seen.add(query).size;
  return fetched.flatMap(({ service, during, before }) => {
    const path = `${client.address.source}/${source.isShared ? 'traces' : fileName(service)}.jsonl`;
    return [
      { path, documents: during.documents.filter(isNew) },
      { path: `baseline/${path}`, documents: before.documents.filter(isNew) },
    ].filter(({ documents }) => documents.length > 0);
  });
}
