import { listAt, textOf } from '../read/json.ts';
import type { Client } from './client.ts';
import type { Period } from './files.ts';
import { LINES_A_PAGE, MAX_LINES } from './limits.ts';
import { SERVICE_LABELS } from './promql.ts';
import type { RecordSource, Records } from './records.ts';

const LINES_A_DOCUMENT = 200;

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

export async function openLoki(client: Client, period: Period): Promise<RecordSource> {
  const labels = await client.names('/loki/api/v1/labels', rangeOf(period));
  if (!labels) throw client.notTheApi();
  let [label, services] = ['', [] as string[]];
  for (label of [...SERVICE_LABELS, 'compose_service', 'container_name', 'unit', 'filename'].filter((one) =>
    labels.includes(one),
  )) {
    services = (await client.names(`/loki/api/v1/label/${label}/values`, rangeOf(period))) ?? [];
    if (services.some((service) => service !== 'unknown_service')) break;
  }
  if (labels.length > 0 && !label)
    client.note('no label of its streams names a service, as service_name, app or job would.');
  return {
    services,
    limit: `${MAX_LINES} lines`,
    fetch: (service, during) => fetchLines(client, `{${label}=${JSON.stringify(service)}}`, during),
  };
}
