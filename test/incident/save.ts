// Writes a simulated run in each format that incident-agent reads.
import { groupBy } from '../../src/bundled/incident/collections.ts';
import { START, type Log, type Run } from './simulate.ts';

type Writers = Record<string, (run: Run) => Record<string, string>>;

const iso = (time: number) => new Date(time).toISOString();
const nanos = (time: number) => `${Math.round(time * 1000)}000`;
const pod = (service: string) => `${service}-7d9c6b5f48-x2kqp`;
const lines = (all: string[]) => `${all.join('\n')}\n`;
const csv = (header: string, rows: unknown[][]) =>
  lines([
    header,
    ...rows.map((cells) =>
      cells
        .map((cell) => (/[",]/.test(String(cell)) ? `"${String(cell).replaceAll('"', '""')}"` : cell))
        .join(','),
    ),
  ]);
const byService = <T extends { service: string }>(items: T[]) => [
  ...groupBy(items, ({ service }) => service),
];
const perService = (logs: Log[], name: (service: string) => string, write: (log: Log) => string) =>
  Object.fromEntries(byService(logs).map(([service, own]) => [name(service), lines(own.map(write))]));
const plain = (log: Log) =>
  `${log.level.toUpperCase()} ${log.message} trace_id=${log.trace} span_id=${log.span}`;
const rounded = (value: number) => (Number.isNaN(value) ? 'NaN' : value.toFixed(1));

export const START_FILE = { 'incident.json': `{ "started_at": "${iso(START)}" }\n` };

export const LOG_FORMATS = {
  tagged: ({ logs }) => ({
    'app.log': lines(
      logs.map((log) => `${iso(log.time)} ${log.level.toUpperCase()} [${log.service}] ${log.message}`),
    ),
  }),
  files: ({ logs }) =>
    perService(
      logs,
      (service) => `logs/${service}.log`,
      (log) => `${iso(log.time).replace('T', ' ').replace('.', ',').slice(0, -1)} [main] ${plain(log)}`,
    ),
  json: ({ logs }) => ({
    'logs.jsonl': lines(
      logs.map(({ time, service, level, message, trace }) =>
        JSON.stringify({
          '@timestamp': iso(time),
          'log.level': level,
          service: { name: service },
          message,
          trace: { id: trace },
        }),
      ),
    ),
  }),
  logfmt: ({ logs }) => ({
    'out.txt': lines(
      logs.map(
        (log) =>
          `ts=${(log.time / 1000).toFixed(3)} level=${log.level} app=${log.service} msg="${log.message}" traceID=${log.trace} spanID=${log.span}`,
      ),
    ),
  }),
  docker: ({ logs }) => ({
    'logs.csv': csv(
      'Time,Pod,Log',
      logs.map((log) => [
        iso(log.time),
        pod(log.service),
        JSON.stringify({
          log: `${JSON.stringify({ severity: log.level, message: `TraceID: ${log.trace} SpanID: ${log.span} ${log.message}` })}\n`,
          stream: 'stdout',
        }),
      ]),
    ),
  }),
  kubelet: ({ logs }) =>
    perService(
      logs,
      (service) => `pods/${pod(service)}_shop_main-${'ab'.repeat(32)}.log`,
      (log) => `${iso(log.time)} stdout F ${plain(log)}`,
    ),
  compose: ({ logs }) => ({
    'compose.txt': lines(
      logs.map((log) => `${`${log.service}-1`.padEnd(12)}| ${iso(log.time)} ${plain(log)}`),
    ),
  }),
} satisfies Writers;

export const TRACE_FORMATS = {
  csv: ({ spans }) => ({
    'spans.csv': csv(
      'trace_id,span_id,parent_id,service,name,start_time,duration_ms,status',
      spans.map((span) => [
        span.trace,
        span.id,
        span.parent,
        span.service,
        span.name,
        iso(span.start),
        (span.end - span.start).toFixed(1),
        span.failed ? 'ERROR' : 'OK',
      ]),
    ),
  }),
  unitless: ({ spans }) => ({
    'spans.csv': csv(
      'traceID,spanID,parentSpanID,PodName,operationName,startTime,duration,statusCode',
      spans.map((span) => [
        span.trace,
        span.id,
        span.parent,
        pod(span.service),
        span.name,
        Math.round(span.start),
        Math.round((span.end - span.start) * 1000),
        span.failed ? 14 : 0,
      ]),
    ),
  }),
  otlp: ({ spans }) => {
    const resourceSpans = byService(spans).map(([service, own]) => ({
      resource: { attributes: [{ key: 'service.name', value: { stringValue: service } }] },
      scopeSpans: [
        {
          spans: own.map((span) => ({
            traceId: span.trace,
            spanId: span.id,
            parentSpanId: span.parent,
            name: span.name,
            startTimeUnixNano: nanos(span.start),
            endTimeUnixNano: nanos(span.end),
            status: { code: span.failed ? 2 : 0 },
          })),
        },
      ],
    }));
    return { 'otlp.json': lines(resourceSpans.map((one) => JSON.stringify({ resourceSpans: [one] }))) };
  },
  jaeger: ({ spans }) => {
    const data = [...groupBy(spans, ({ trace }) => trace)].map(([traceID, own]) => ({
      traceID,
      spans: own.map((span) => ({
        traceID,
        spanID: span.id,
        operationName: span.name,
        references: span.parent ? [{ refType: 'CHILD_OF', traceID, spanID: span.parent }] : [],
        startTime: Math.round(span.start * 1000),
        duration: Math.round((span.end - span.start) * 1000),
        tags: span.failed ? [{ key: 'error', type: 'bool', value: true }] : [],
        processID: span.service,
      })),
      processes: Object.fromEntries(own.map(({ service }) => [service, { serviceName: service }])),
    }));
    return { 'jaeger.json': JSON.stringify({ data }, null, 1) };
  },
} satisfies Writers;

const metricsOf = ({ samples }: Run) => Object.keys(samples[0]!.values);

export const METRIC_FORMATS = {
  wide: (run) => ({
    'metrics.csv': csv(
      `timestamp,service,${metricsOf(run).join()}`,
      run.samples.map(({ time, service, values }) => [
        iso(time),
        service,
        ...Object.values(values).map(rounded),
      ]),
    ),
  }),
  long: ({ samples }) => ({
    'metrics.csv': csv(
      'ts,pod,metric,value',
      samples.flatMap(({ time, service, values }) =>
        Object.entries(values).map(([metric, value]) => [time, pod(service), metric, rounded(value)]),
      ),
    ),
  }),
  prefixed: (run) => {
    const columns = byService(run.samples).flatMap(([service]) =>
      metricsOf(run).map((metric) => [service, metric] as const),
    );
    const rows = [...groupBy(run.samples, ({ time }) => time)].map(([time, own]) => [
      time / 1000,
      ...columns.map(
        ([service, metric]) => own.find((sample) => sample.service === service)?.values[metric] ?? '',
      ),
    ]);
    return { 'data.csv': csv(`time,${columns.map((column) => column.join('_')).join()}`, rows) };
  },
  prometheus: (run) => {
    const result = byService(run.samples).flatMap(([service, own]) =>
      metricsOf(run).map((name) => ({
        metric: { __name__: name, job: 'pods', pod: pod(service) },
        values: own.map(({ time, values }) => [time / 1000, rounded(values[name]!)]),
      })),
    );
    return { 'query.json': JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } }) };
  },
} satisfies Writers;
