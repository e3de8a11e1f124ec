import { listAt, textOf } from '../read/json.ts';
import type { Client, Parameters } from './client.ts';
import type { Period } from './files.ts';
import { LINES_A_PAGE, MAX_LINES } from './limits.ts';
import { SERVICE_LABELS } from './promql.ts';
import type { RecordSource, Records } from './records.ts';

const LINES_A_DOCUMENT = 200;
const NAMING_LABELS = [...SERVICE_LABELS, 'compose_service', 'container_name', 'unit', 'filename'];

const nanoseconds = (time: number): bigint => BigInt(Math.round(time)) * 1_000_000n;
const rangeOf = ({ from, to }: Period): Record<string, string> => ({
  start: String(nanoseconds(from)),
  end: String(nanoseconds(to)),
});

interface Entry {
  /** As JSON. */
  stream: string;
  time: bigint;
  line: string;
}

async function pageOf(client: Client, query: string, start: bigint, end: bigint): Promise<Entry[]> {
  const parameters = {
    query,
    start: String(start),
    end: String(end),
    limit: String(LINES_A_PAGE),
    direction: 'backward',
  };
  const [reply] = await client.get('/loki/api/v1/query_range', parameters);
  if (reply?.status !== 'success') throw client.notTheApi();
  return listAt(reply.data, 'result').flatMap(({ stream, values }) => {
    const labels = JSON.stringify(stream ?? {});
    return (Array.isArray(values) ? values : [])
      .filter((entry) => Array.isArray(entry) && /^\d+$/.test(textOf(entry[0])))
      .map(([time, line]: unknown[]) => ({ stream: labels, time: BigInt(textOf(time)), line: textOf(line) }));
  });
}

/** Loki has no cursor. A page ends just after the oldest line of the last, since more lines may share that time. */
async function fetchLines(client: Client, query: string, { from, to }: Period): Promise<Records> {
  const entries = new Map<string, Entry>();
  let [end, isCut] = [nanoseconds(to), true];
  while (isCut && entries.size < MAX_LINES) {
    const page = await pageOf(client, query, nanoseconds(from), end);
    for (const entry of page) entries.set(`${entry.time}\n${entry.stream}\n${entry.line}`, entry);
    const oldest = page.reduce((least, { time }) => (time < least ? time : least), end - 1n);
    end = oldest + 1n < end ? oldest + 1n : oldest;
    isCut = page.length >= LINES_A_PAGE && end > nanoseconds(from);
  }
  const streams = new Map<string, [string, string][][]>();
  for (const { stream, time, line } of [...entries.values()]
    .sort((a, b) => Number(a.time - b.time))
    .slice(-MAX_LINES)) {
    const parts = streams.get(stream) ?? [];
    if ((parts.at(-1)?.length ?? LINES_A_DOCUMENT) === LINES_A_DOCUMENT) parts.push([]);
    parts.at(-1)?.push([String(time), line]);
    streams.set(stream, parts);
  }
  const documents = [...streams].flatMap(([stream, parts]) =>
    parts.map((values) => ({
      query,
      resultType: 'streams',
      result: [{ stream: JSON.parse(stream) as unknown, values }],
    })),
  );
  return { documents, isCut: isCut || entries.size > MAX_LINES };
}

/** Each service with the selector of its streams. A stream goes by the first naming label that it has. */
async function selectorsOf(client: Client, labels: string[], period: Period): Promise<Map<string, string>> {
  const selectors = new Map<string, string>();
  let without = '';
  for (const label of labels) {
    const narrowed: Parameters = without ? { query: `{${label}=~".+"${without}}` } : {};
    const values = await client.names(`/loki/api/v1/label/${label}/values`, {
      ...rangeOf(period),
      ...narrowed,
    });
    const services = (values ?? []).filter((service) => service !== 'unknown_service');
    for (const service of services)
      if (!selectors.has(service)) selectors.set(service, `{${label}=${JSON.stringify(service)}${without}}`);
    if (label !== 'service_name') without += `, ${label}=""`;
    // Since version 3, Loki gives every stream this label.
    else if (services.length === values?.length && services.length > 0) break;
    else without += `, ${label}=~"|unknown_service"`;
  }
  return selectors;
}

export async function openLoki(client: Client, period: Period): Promise<RecordSource> {
  const labels = await client.names('/loki/api/v1/labels', rangeOf(period));
  if (!labels) throw client.notTheApi();
  const naming = NAMING_LABELS.filter((label) => labels.includes(label));
  if (labels.length > 0 && naming.length === 0)
    client.note('no label of its streams names a service, as service_name, app or job would.');
  const selectors = await selectorsOf(client, naming, period);
  return {
    services: [...selectors.keys()],
    limit: `${MAX_LINES} lines`,
    fetch: (service, during) => fetchLines(client, selectors.get(service) ?? '', during),
  };
}
