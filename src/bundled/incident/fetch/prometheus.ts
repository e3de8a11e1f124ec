import { isObject, type JsonObject } from '../../../core/json.ts';
import { plural } from '../../../core/text.ts';
import { listAt, textOf } from '../read/json.ts';
import type { Client, Parameters } from './client.ts';
import { fileName, type FetchedFile, type Period } from './files.ts';
import { MAX_METRICS, MAX_POINTS_A_SERIES, MAX_SERIES, MAX_SERIES_A_QUERY, MINUTE } from './limits.ts';
import {
  callLabelsOf,
  metricsAmong,
  queriesFor,
  serviceLabelsOf,
  type Labels,
  type Metric,
  type Query,
} from './promql.ts';

const USUAL_INTERVAL = 60;
const CALM_BEFORE_END = 20 * MINUTE;
const SCRAPES_IN_A_RATE = 3;
/** The reader takes a replica's suffix off these, and a namespace's prefix. */
const INSTANCE_LABELS = new Set(['pod', 'name', 'job', 'exported_job']);

export type Points = [time: number, value: number][];

export interface FetchedSeries {
  service: string;
  points: Points;
  /** A range query's answer with this series alone. */
  document: JsonObject;
  name: string;
}

export interface Metrics {
  series: FetchedSeries[];
  calls: { parent: string; child: string }[];
  files: FetchedFile[];
}

interface Survey {
  client: Client;
  /** `start` and `end`. */
  range: Parameters;
  step: number;
  /** Seconds between scrapes, by job. */
  intervals: Map<string, number>;
  /** Prometheus and Alertmanager, which an alert makes busy. */
  ownJobs: string[];
  seriesLeft: number;
}

const seconds = (time: number): string => String(Math.floor(time / 1000));

async function ask(
  client: Client,
  path: 'query' | 'query_range',
  parameters: Parameters,
): Promise<(JsonObject & { labels: Labels })[]> {
  const [reply] = await client.get(`/api/v1/${path}`, parameters);
  if (reply?.status !== 'success') throw client.notTheApi();
  return listAt(reply.data, 'result').map((result) => {
    const labels = Object.entries(isObject(result.metric) ? result.metric : {});
    return { ...result, labels: Object.fromEntries(labels.map(([label, value]) => [label, textOf(value)])) };
  });
}

function pointsOf(values: unknown): Points {
  const pairs = Array.isArray(values) ? values.filter((pair) => Array.isArray(pair)) : [];
  return pairs
    .map(([time, value]): Points[0] => [Number(time) * 1000, Number(value)])
    .filter(([, value]) => Number.isFinite(value));
}

/** How far back its data goes and how often it scrapes decide the step and the length of a rate. */
async function survey(client: Client, probe: string, { from, to }: Period): Promise<Survey> {
  const coarse = Math.ceil((to - from) / 1000 / MAX_POINTS_A_SERIES);
  const [start, end] = [seconds(from), seconds(to)];
  const [present] = await ask(client, 'query_range', {
    query: `count(${probe})`,
    start,
    end,
    step: String(coarse),
  });
  const first = pointsOf(present?.values)[0]?.[0] ?? to;
  const range = { start: seconds(Math.max(from, first - coarse * 1000)), end };
  // A sample is at its oldest just before the next scrape.
  const query = `quantile by (job) (0.5, max_over_time((time() - timestamp(${probe}))[2m:1s]))`;
  // Before the trouble where possible, since that may have stopped the scrapes.
  const time = to - first > 2 * CALM_BEFORE_END ? seconds(to - CALM_BEFORE_END) : end;
  const [ages = []] = await client.each([query], 'scrape interval', () =>
    ask(client, 'query', { query, time }),
  );
  const intervals = new Map(
    ages.map(({ labels, value }) => [
      labels.job ?? '',
      Math.min(2 * USUAL_INTERVAL, Math.ceil(pointsOf([value])[0]?.[1] ?? USUAL_INTERVAL) || 1),
    ]),
  );
  const fitting = Math.ceil((Number(end) - Number(range.start)) / MAX_POINTS_A_SERIES);
  const step = Math.max(fitting, Math.min(USUAL_INTERVAL, ...intervals.values()));
  // The last step falls on the end, which is where the incident is.
  range.start = String(Number(end) - step * Math.floor((Number(end) - Number(range.start)) / step));
  const ownJobs = await jobsOf({ client, range }, '{__name__=~"(prometheus|alertmanager)_build_info"}');
  return { client, range, step, intervals, ownJobs, seriesLeft: MAX_SERIES };
}

async function jobsOf({ client, range }: Pick<Survey, 'client' | 'range'>, match: string): Promise<string[]> {
  return (await client.names('/api/v1/label/job/values', { ...range, 'match[]': match })) ?? [];
}

async function typesOf(client: Client): Promise<Map<string, string>> {
  // Not every server with this API keeps metadata, and names say nearly as much.
  const [reply] = await client.get('/api/v1/metadata', { limit_per_metric: '1' }).catch(() => []);
  const described = isObject(reply?.data) ? reply.data : {};
  return new Map(Object.keys(described).map((name) => [name, textOf(listAt(described, name)[0]?.type)]));
}

async function fetchSeries(state: Survey, { name, text }: Query, owners: string[]): Promise<FetchedSeries[]> {
  const { client, range, step, ownJobs } = state;
  const limit = Math.min(MAX_SERIES_A_QUERY, state.seriesLeft);
  if (limit === 0) return [];
  const results = await ask(client, 'query_range', {
    query: text(),
    ...range,
    step: String(step),
    limit: String(limit + 1),
  });
  const kept = results.slice(0, Math.min(limit, state.seriesLeft));
  state.seriesLeft -= kept.length;
  if (kept.length < results.length && state.seriesLeft > 0)
    client.note(`only the first ${kept.length} series of ${name} were used.`);
  return kept.flatMap(({ labels, values }) => {
    const owner = owners.find((label) => labels[label]);
    const [service = '', points] = [labels[owner ?? ''], pointsOf(values)];
    if (!owner || points.length === 0 || (owner === 'job' && ownJobs.includes(service))) return [];
    const { cluster, namespace } = labels;
    const metric = {
      __name__: name,
      [INSTANCE_LABELS.has(owner) ? 'instance' : 'service']: service,
      cluster,
      namespace,
    };
    // Several series may belong to one service, such as those of its containers.
    const variant = owners
      .filter((label) => label !== owner)
      .flatMap((label) => labels[label] ?? [])
      .filter((value) => value !== service);
    const result = [
      {
        metric: { ...metric, ...(variant.length > 0 && { of: variant.join('/') }) },
        values: points.map(([time, value]) => [time / 1000, String(value)]),
      },
    ];
    return {
      name,
      service,
      points,
      document: { query: text(labels), resultType: 'matrix', result },
    };
  });
}

type Call = Metrics['calls'][0] & { isPeer: boolean };

async function fetchCalls({ client, range }: Survey, metric: Metric, labels: string[]): Promise<Call[]> {
  const ends = callLabelsOf(metric, labels);
  if (!ends) return [];
  const { callers, callee, isPeer } = ends;
  const length = Math.max(1, Number(range.end) - Number(range.start));
  const query = `count by (${[...callers, callee].join(', ')}) (last_over_time(${metric.series}[${length}s]))`;
  return (await ask(client, 'query', { query, time: range.end ?? '' })).flatMap(({ labels: found }) => {
    const parent = callers
      .map((label) => found[label])
      .find(Boolean)
      ?.replace(/^.*\//, '');
    const child = isPeer ? found[callee]?.replace(/^\w+:\/\//, '').replace(/[.:/].*/, '') : found[callee];
    // A mesh says `unknown` of a caller outside it, and Tempo says `user`.
    return parent && child && !/^(unknown|user)$/.test(parent) && child !== 'unknown'
      ? { parent, child, isPeer }
      : [];
  });
}

async function fetchMetric(
  state: Survey,
  metric: Metric,
): Promise<{ series: FetchedSeries[]; calls: Call[] }> {
  const { client, range, step, intervals, ownJobs } = state;
  const jobs = await jobsOf(state, metric.series);
  const others = jobs.filter((job) => !ownJobs.includes(job));
  const series: FetchedSeries[] = [];
  if (state.seriesLeft === 0 || (jobs.length > 0 && others.length === 0)) return { series, calls: [] };
  const labels = (await client.names('/api/v1/labels', { ...range, 'match[]': metric.series })) ?? [];
  const owners = serviceLabelsOf(metric, labels);
  const interval = Math.max(
    ...(others.length > 0 ? others : ['']).map((job) => intervals.get(job) ?? USUAL_INTERVAL),
  );
  for (const query of owners.length > 0
    ? queriesFor(metric, labels, Math.max(step, SCRAPES_IN_A_RATE * interval))
    : [])
    series.push(...(await fetchSeries(state, query, owners)));
  return { series, calls: await fetchCalls(state, metric, labels) };
}

/** Finds out what a server has, and fetches the most telling of it for each service. */
export async function fetchMetrics(client: Client, period: Period): Promise<Metrics> {
  const names = await client.names('/api/v1/label/__name__/values', {
    start: seconds(period.from),
    end: seconds(period.to),
  });
  if (!names) throw client.notTheApi();
  const metrics = metricsAmong(names, await typesOf(client));
  if (!metrics[0]) return { series: [], calls: [], files: [] };
  const state = await survey(client, names.includes('up') ? 'up' : metrics[0].series, period);
  if (metrics.length > MAX_METRICS)
    client.note(`of ${plural(metrics.length, 'metric')}, the ${MAX_METRICS} most telling were fetched.`);
  const fetched = await client.each(metrics.slice(0, MAX_METRICS), 'metric', (metric) =>
    fetchMetric(state, metric),
  );
  if (state.seriesLeft === 0) client.note(`the limit of ${MAX_SERIES} series was reached.`);

  const series = fetched.flatMap((one) => one.series);
  const services = new Set(series.map(({ service }) => service.replace(/^.*\//, '')));
  const named = fetched
    .flatMap((one) => one.calls)
    .filter(({ child, isPeer }) => !isPeer || services.has(child));
  const calls = [
    ...new Map(named.map(({ parent, child }) => [`${parent}\n${child}`, { parent, child }])).values(),
  ];
  const files = [
    ...series.map(({ name, document }) => ({
      path: `prometheus/${fileName(name)}.jsonl`,
      documents: [document],
    })),
    ...(calls.length > 0 ? [{ path: 'prometheus/dependencies.json', documents: [{ data: calls }] }] : []),
  ];
  return { series, calls, files };
}
