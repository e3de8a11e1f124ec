// Writes a simulated run as the APIs and command lines of other tools give it.
import { groupBy } from '../../src/bundled/incident/collections.ts';
import { TRACE_FORMATS } from './save.ts';
import type { Log, Run } from './simulate.ts';

type Writers = Record<string, (run: Run) => Record<string, unknown>>;

const iso = (time: number) => new Date(time).toISOString();
export const nanos = (time: number) => `${Math.round(time * 1000)}000`;
const byService = <T extends { service: string }>(items: T[]) => [
  ...groupBy(items, ({ service }) => service),
];
const resource = (name: string) => ({ attributes: [{ key: 'service.name', value: { stringValue: name } }] });
const plain = ({ level, message }: Log) => `${level.toUpperCase()} ${message}`;
const stream = (service: string) => `ecs/${service}/3f1c9a0b7d2e4c5f8a6b1d0e9c7f2a4b`;
const jsonLines = (documents: unknown[]) => documents.map((one) => `${JSON.stringify(one)}\n`).join('');

export const otlpSpans = (run: Run) =>
  TRACE_FORMATS.otlp(run)
    ['otlp.json'].split('\n')
    .filter(Boolean)
    .flatMap((line) => JSON.parse(line).resourceSpans);

export const lokiStreams = (logs: Log[]) =>
  [...groupBy(logs, ({ service, level }) => `${service} ${level}`).values()].map((own) => ({
    stream: { service_name: own[0].service, detected_level: own[0].level, job: 'shop/pods' },
    values: own.toSorted((a, b) => b.time - a.time).map(({ time, message }) => [nanos(time), message]),
  }));

export const LOG_EXPORTS = {
  loki: ({ logs }) => ({
    'loki.json': { status: 'success', data: { resultType: 'streams', result: lokiStreams(logs), stats: {} } },
  }),
  otlp: ({ logs }) => ({
    'collector.json': jsonLines(
      byService(logs).map(([service, own]) => {
        const logRecords = own.map(({ time, level, message }) => ({
          observedTimeUnixNano: nanos(time),
          severityNumber: { info: 9, warn: 13, error: 17 }[level],
          body: { stringValue: message },
        }));
        return { resourceLogs: [{ resource: resource(service), scopeLogs: [{ logRecords }] }] };
      }),
    ),
  }),
  'get-log-events': ({ logs }) =>
    Object.fromEntries(
      byService(logs).map(([service, own]) => [
        `${service}.json`,
        {
          events: own.map((log) => ({ timestamp: Math.round(log.time), message: plain(log) })),
          nextForwardToken: 'f/1',
        },
      ]),
    ),
  'filter-log-events': ({ logs }) => ({
    'events.json': {
      events: logs.map((log) => ({
        logStreamName: stream(log.service),
        timestamp: Math.round(log.time),
        message: plain(log),
      })),
      searchedLogStreams: [],
    },
  }),
  insights: ({ logs }) => ({
    'query.json': {
      results: logs.toReversed().map((log) =>
        Object.entries({
          '@timestamp': iso(log.time).replace('T', ' ').slice(0, -1),
          '@message': plain(log),
          '@logStream': '2031/03/18/[$LATEST]3f1c9a0b',
          '@log': `123456789012:/aws/lambda/${log.service}`,
        }).map(([field, value]) => ({ field, value })),
      ),
      status: 'Complete',
    },
  }),
} satisfies Writers;

export const TRACE_EXPORTS = {
  'jaeger v3': (run) => ({ 'found.json': { result: { resourceSpans: otlpSpans(run) } } }),
  tempo: (run) => ({ 'found.json': { batches: otlpSpans(run) } }),
  'tempo v2': (run) => ({ 'found.json': { trace: { resourceSpans: otlpSpans(run) }, metrics: {} } }),
} satisfies Writers;

const seriesOf = ({ samples }: Run) =>
  byService(samples).flatMap(([service, own]) =>
    Object.keys(own[0].values).map((name) => ({
      service,
      name,
      points: own
        .map(({ time, values }) => ({ time, value: values[name] }))
        .filter(({ value }) => !Number.isNaN(value)),
    })),
  );

export const METRIC_EXPORTS = {
  otlp: (run) => ({
    'collector.json': {
      resourceMetrics: seriesOf(run).map(({ service, name, points }) => {
        const dataPoints = points.map(({ time, value }) => ({ timeUnixNano: nanos(time), asDouble: value }));
        return {
          resource: resource(service),
          scopeMetrics: [{ metrics: [{ name, gauge: { dataPoints } }] }],
        };
      }),
    },
  }),
  'get-metric-data': (run) => ({
    'cloudwatch.json': {
      MetricDataResults: seriesOf(run).map(({ service, name, points }, index) => ({
        Id: `m${index}`,
        Label: `${service} ${name}`,
        Timestamps: points.toReversed().map(({ time }) => iso(time)),
        Values: points.toReversed().map(({ value }) => value),
        StatusCode: 'Complete',
      })),
      Messages: [],
    },
  }),
  'get-metric-statistics': (run) =>
    Object.fromEntries(
      seriesOf(run).map(({ service, name, points }) => [
        `${service}-${name}.json`,
        {
          Label: name,
          Datapoints: points.map(({ time, value }) => ({
            Timestamp: iso(time),
            Average: value,
            Unit: 'None',
          })),
        },
      ]),
    ),
} satisfies Writers;

export const asFiles = (documents: Record<string, unknown>, indent = 2) =>
  Object.fromEntries(
    Object.entries(documents).map(([name, one]) => [
      name,
      typeof one === 'string' ? one : JSON.stringify(one, null, indent),
    ]),
  );
