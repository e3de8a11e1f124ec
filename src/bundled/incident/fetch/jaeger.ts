import { MusterError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { getOrAdd, groupBy } from '../collections.ts';
import { listAt, textOf } from '../read/json.ts';
import { hexId, itemsAt, valueAt } from '../read/otlp.ts';
import type { Client } from './client.ts';
import type { Period } from './files.ts';
import { MAX_TRACES, TRACES_A_PAGE } from './limits.ts';
import type { RecordSource, Records } from './records.ts';

interface Trace {
  id: string;
  start: number;
  document: JsonObject;
}

type Search = (client: Client, service: string, period: Period) => Promise<Trace[]>;

const earliest = (times: number[]): number =>
  times.reduce((least, time) => (time < least ? time : least), Infinity);

/** Its answer is OTLP, in which the spans of all traces are listed by service. */
const searchV3: Search = async (client, service, { from, to }) => {
  const replies = await client.get('/api/v3/traces', {
    'query.service_name': service,
    'query.start_time_min': new Date(from).toISOString(),
    'query.start_time_max': new Date(to).toISOString(),
    // Version 2 renamed this.
    'query.num_traces': String(TRACES_A_PAGE),
    'query.search_depth': String(TRACES_A_PAGE),
  });
  const traces = new Map<string, { starts: number[]; resourceSpans: JsonObject[] }>();
  for (const part of replies.flatMap((reply) => itemsAt(reply.result ?? reply, 'resourceSpans'))) {
    const all = itemsAt(part, 'scopeSpans', 'instrumentationLibrarySpans').flatMap((scope) =>
      listAt(scope, 'spans'),
    );
    for (const [id, spans] of groupBy(all, (span) => hexId(textOf(valueAt(span, 'traceId'))))) {
      const trace = getOrAdd(traces, id, () => ({ starts: [], resourceSpans: [] }));
      trace.starts.push(earliest(spans.map((span) => Number(valueAt(span, 'startTimeUnixNano')) / 1e6)));
      trace.resourceSpans.push({ resource: part.resource, scopeSpans: [{ spans }] });
    }
  }
  return [...traces].map(([id, { starts, resourceSpans }]) => ({
    id,
    start: earliest(starts),
    document: { query: `/api/v3/traces/${encodeURIComponent(id)}`, resourceSpans },
  }));
};

/** The API of Jaeger's own page, for a server that lacks the other. */
const searchV1: Search = async (client, service, { from, to }) => {
  const [start, end] = [String(Math.round(from * 1000)), String(Math.round(to * 1000))];
  const [reply] = await client.get('/api/traces', { service, start, end, limit: String(TRACES_A_PAGE) });
  return listAt(reply, 'data').map((trace) => ({
    id: textOf(trace.traceID),
    start: earliest(listAt(trace, 'spans').map(({ startTime }) => Number(startTime) / 1000)),
    document: {
      query: `/api/traces/${encodeURIComponent(textOf(trace.traceID))}`,
      spans: trace.spans,
      processes: trace.processes,
    },
  }));
};

export async function openJaeger(client: Client): Promise<RecordSource> {
  const modern = await client.names('/api/v3/services').catch((error: unknown) => {
    if (error instanceof MusterError && error.code === 'timed_out') throw error;
    return undefined;
  });
  const services = modern ?? (await client.names('/api/services'));
  if (!services) throw client.notTheApi();
  const search = modern ? searchV3 : searchV1;

  /** A search has no cursor and gives the newest, so each page ends where the last began. */
  async function fetch(service: string, { from, to }: Period): Promise<Records> {
    const traces = new Map<string, Trace>();
    let [end, isCut] = [to, true];
    while (isCut && end > from && traces.size < MAX_TRACES) {
      const page = await search(client, service, { from, to: end });
      const known = traces.size;
      for (const trace of page) traces.set(trace.id, trace);
      isCut = page.length >= TRACES_A_PAGE;
      if (traces.size === known) break;
      end = Math.min(end, Math.floor(earliest(page.map(({ start }) => start))));
    }
    return {
      documents: [...traces.values()].slice(0, MAX_TRACES).map(({ document }) => document),
      isCut: isCut || traces.size > MAX_TRACES,
    };
  }
  return {
    services: services.filter((name) => !/^jaeger(-query|-all-in-one)?$/.test(name)),
    limit: `${MAX_TRACES} traces`,
    isShared: true,
    fetch,
  };
}
