// Loki and Jaeger, after their documentation and Jaeger's gateway. Each refuses what the real one refuses.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { lokiStreams, nanos, otlpSpans } from './exports.ts';
import { TRACE_FORMATS } from './save.ts';
import type { Run } from './simulate.ts';

type Reply = [status: number, body: unknown, headers?: Record<string, string>];
export type Answer = (url: URL, headers: IncomingHttpHeaders) => Reply;

const NOT_FOUND: Reply = [404, '404 page not found'];

export async function serving(answer: Answer) {
  const requests: { method?: string; url: URL; headers: IncomingHttpHeaders }[] = [];
  const server = createServer(({ method, url: path, headers }, response) => {
    const url = new URL(path!, 'http://mock');
    requests.push({ method, url, headers });
    const [status, body, more] = answer(url, headers);
    response.writeHead(status, more).end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

export const loki =
  ({ logs }: Pick<Run, 'logs'>): Answer =>
  ({ pathname, searchParams }) => {
    const {
      query = '',
      start,
      end,
      limit = '100',
      direction = 'backward',
    } = Object.fromEntries(searchParams);
    if (![start, end].every((time) => /^\d{19}$/.test(time))) return [400, 'could not parse the time'];
    if (BigInt(end) < BigInt(start)) return [400, 'end timestamp must not be before or equal to start time'];
    const within = logs.filter(
      ({ time }) => BigInt(nanos(time)) >= BigInt(start) && BigInt(nanos(time)) < BigInt(end),
    );
    const success = (data: unknown): Reply => [200, { status: 'success', data }];
    if (pathname === '/loki/api/v1/labels')
      return success(within.length > 0 ? ['job', 'service_name'] : undefined);
    if (pathname === '/loki/api/v1/label/service_name/values')
      return success([...new Set(within.map(({ service }) => service))]);
    if (pathname !== '/loki/api/v1/query_range') return NOT_FOUND;
    const [, service, phrase = ''] =
      /^\{service_name=("(?:[^"\\]|\\.)+")\}(?: \|= "([^"\\]*)")?$/.exec(query) ?? [];
    if (!service) return [400, 'parse error at line 1: syntax error'];
    if (Number(limit) > 5000) return [400, 'max entries limit per query exceeded'];
    const found = within
      .filter((log) => log.service === JSON.parse(service) && log.message.includes(phrase))
      .sort((a, b) => (direction === 'forward' ? a.time - b.time : b.time - a.time));
    return success({ resultType: 'streams', result: lokiStreams(found.slice(0, Number(limit))) });
  };

export const jaeger =
  (run: Run, api: 'v3' | 'v1'): Answer =>
  ({ pathname, searchParams }) => {
    const asked = Object.fromEntries(searchParams);
    const services = [...new Set(run.spans.map(({ service }) => service)), 'jaeger'];
    function search(service: string, from: number, to: number, most: string): Run {
      const found = run.spans.filter(
        (span) => span.service === service && span.start >= from && span.start <= to,
      );
      const newest = [...new Set(found.sort((a, b) => b.start - a.start).map(({ trace }) => trace))].slice(
        0,
        Number(most),
      );
      return { ...run, spans: run.spans.filter(({ trace }) => newest.includes(trace)) };
    }
    if (api === 'v1') {
      if (pathname === '/api/services') return [200, { data: services, total: services.length }];
      if (pathname !== '/api/traces') return NOT_FOUND;
      if (!asked.service) return [400, { errors: [{ code: 400, msg: "parameter 'service' is required" }] }];
      return [
        200,
        TRACE_FORMATS.jaeger(
          search(asked.service, Number(asked.start) / 1000, Number(asked.end) / 1000, asked.limit),
        )['jaeger.json'],
      ];
    }
    if (pathname === '/api/v3/services') return [200, { services }];
    if (pathname !== '/api/v3/traces') return NOT_FOUND;
    const [from, to] = ['min', 'max'].map((end) => Date.parse(asked[`query.start_time_${end}`]));
    if (!(from < to))
      return [400, { error: { httpCode: 400, message: 'malformed parameter query.start_time_min' } }];
    const found = search(asked['query.service_name'], from, to, asked['query.search_depth']);
    if (found.spans.length === 0) return [404, { error: { httpCode: 404, message: 'No traces found' } }];
    return [200, { result: { resourceSpans: otlpSpans(found) } }];
  };
