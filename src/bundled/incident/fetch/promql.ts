// Which of a server's metrics to ask for, and how. Only the server's own names, checked or quoted, enter a query.
import { compareText } from '../../../core/text.ts';
import { derivedName, FAILED_STATUS, isAboutTime, STATUS_LABELS } from '../read/metric-names.ts';

export type Labels = Record<string, string>;

export interface Metric {
  kind: 'histogram' | 'summary' | 'counter' | 'gauge';
  /** For a histogram or a summary, without `_count`. */
  name: string;
  /** A series that it is sure to have. */
  series: string;
}

export interface Query {
  /** What the analysis calls the result. */
  name: string;
  /** With labels, it finds one series of the result. */
  text: (labels?: Labels) => string;
}

/** Best first. Prometheus puts `exported_` before a label of the target's that collides with one of its own. */
export const SERVICE_LABELS: string[] =
  `service_name exported_service destination_canonical_service destination_workload service app
  app_kubernetes_io_name application k8s_deployment_name deployment workload exported_job container pod job`.split(
    /\s+/,
  );
/** These report on others, so their `service` and `job` are the reporter's. */
const ABOUT_WORKLOADS = /^(container|kube)_/;
const WORKLOAD_LABELS = [
  'deployment',
  'statefulset',
  'daemonset',
  'container_label_com_docker_compose_service',
  'pod',
  'name',
  'container',
];
const PLACE_LABELS = ['cluster', 'namespace'];

const CALL_LABELS = [
  ['client', 'server'],
  ['caller', 'callee'],
  ['source_canonical_service', 'destination_canonical_service'],
  ['source_workload', 'destination_workload'],
] as const;
const PEER_LABELS = [
  'peer_service',
  'callee',
  'upstream',
  'dependency',
  'target_service',
  'target',
  'server_address',
  'net_peer_name',
];

const VALID_NAME = /^[a-z_:][\w:]*$/i;
/** Constants, clocks, the monitoring's own, and runtimes' inner workings. */
const OF_NO_USE =
  /^(ALERTS|scrape_|prometheus_|promhttp_|alertmanager_|net_conntrack_|go_(?!goroutines)|python_gc_|nodejs_(heap_space|gc|eventloop_lag_(min|max|p50|p90|stddev)))|_(info|created|labels|annotations)$|timestamp|uptime|(start|boot)_time|last_seen|virtual_memory|_max_fds$/;
/** When there are too many, those that match earlier are taken. */
const PRIORITIES = [
  /^up$|service_graph_request_total$/,
  /^(?!(node|kube\w*|container|apiserver|etcd|coredns|workqueue|rest_client)_)[^:]*(request|rpc|http|calls)/,
  /^(process|container)_(cpu_(usage_)?seconds|cpu_cfs_throttled_periods|resident_memory|memory_working_set|oom)|restarts_total$|replicas_available$/,
  /^(?!(node|kube\w*|container|apiserver|etcd)_)[^:]*(err|fail|timeout|latency|duration|cpu|memory|pool|connections|queue|lag)/,
  /^(?!(node|kube\w*|container|apiserver|etcd)_)[^:]*$/,
  /^/,
];

/** The metrics among a server's names, the most telling first. `types` is its metadata, where it has any. */
export function metricsAmong(names: string[], types: Map<string, string>): Metric[] {
  const all = new Set(names.filter((name) => VALID_NAME.test(name)));
  const isDistribution = (name: string): boolean => all.has(`${name}_sum`) && all.has(`${name}_count`);
  const metrics = [...all].flatMap((series): Metric[] => {
    if (OF_NO_USE.test(series)) return [];
    const name = series.replace(/_(count|sum|bucket|max)$/, '');
    if (isDistribution(name)) {
      const kind = all.has(`${name}_bucket`) ? 'histogram' : 'summary';
      return series === `${name}_count` && isAboutTime(name) ? [{ kind, name, series }] : [];
    }
    const type = types.get(series) ?? (series.endsWith('_total') ? 'counter' : 'gauge');
    const isCounter = type === 'counter' || (type !== 'gauge' && series.endsWith('_total'));
    return series.endsWith('_bucket')
      ? []
      : [{ kind: isCounter ? 'counter' : 'gauge', name: series, series }];
  });
  const rank = ({ name }: Metric): number => PRIORITIES.findIndex((pattern) => pattern.test(name));
  return metrics.sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name));
}

/** Those of a metric's labels that may name a series' service, best first. */
export function serviceLabelsOf({ name }: Metric, labels: string[]): string[] {
  if (name.includes('service_graph')) return [name.includes('_client_') ? 'client' : 'server'];
  const present = (wanted: string[]): string[] => wanted.filter((label) => labels.includes(label));
  if (ABOUT_WORKLOADS.test(name)) return present(WORKLOAD_LABELS);
  const named = present(SERVICE_LABELS);
  // A series for each pod would use up the limit, where another label does as well.
  return named[0] === 'pod' ? named : named.filter((label) => label !== 'pod');
}

function selector(name: string, labels: Labels, ...more: string[]): string {
  const matchers = [
    ...Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`),
    ...more,
  ];
  return matchers.length > 0 ? `${name}{${matchers.join(',')}}` : name;
}

export function queriesFor(metric: Metric, labels: string[], rateSeconds: number): Query[] {
  const { kind, name, series } = metric;
  const groups = [
    ...serviceLabelsOf(metric, labels),
    ...PLACE_LABELS.filter((label) => labels.includes(label)),
  ];
  const over = (operator: string, only: Labels | undefined, ...kept: string[]): string => {
    const by = only ? kept : [...groups, ...kept];
    return by.length > 0 ? `${operator} by (${by.join(', ')}) ` : operator;
  };
  const rateOf = (of: string, only: Labels = {}, ...more: string[]): string =>
    `(rate(${selector(of, only, ...more)}[${rateSeconds}s]))`;
  const sumOf = (of: string, only?: Labels, ...more: string[]): string =>
    over('sum', only) + rateOf(of, only, ...more);
  if (kind === 'gauge') {
    const text = (only?: Labels): string =>
      `${over(name === 'up' ? 'avg' : 'max', only)}(${selector(name, only ?? {})})`;
    return [{ name, text }];
  }

  const queries: Query[] = [
    {
      name: derivedName(name, kind === 'counter' ? 'rate' : 'count_rate'),
      text: (only) => sumOf(series, only),
    },
  ];
  const status = STATUS_LABELS.find((label) => labels.includes(label));
  if (status) {
    // Until the first failure there is no series of failures, and the share is 0.
    const text = (only?: Labels): string =>
      `(${sumOf(series, only, `${status}=~"${FAILED_STATUS}"`)} or 0 * ${sumOf(series, only)}) / ${sumOf(series, only)}`;
    queries.push({ name: derivedName(name, 'error_ratio'), text });
  }
  if (kind !== 'counter') {
    const text = (only?: Labels): string => `${sumOf(`${name}_sum`, only)} / ${sumOf(series, only)}`;
    queries.push({ name: derivedName(name, 'mean'), text });
  }
  if (kind === 'histogram') {
    const text = (only?: Labels): string =>
      `histogram_quantile(0.95, ${over('sum', only, 'le')}${rateOf(`${name}_bucket`, only)})`;
    queries.push({ name: derivedName(name, 'p95'), text });
  }
  return queries;
}

/** The labels by which a metric says who calls whom. A peer may be any host, and not a service. */
export function callLabelsOf(
  metric: Metric,
  labels: string[],
): { callers: string[]; callee: string; isPeer: boolean } | undefined {
  if (metric.kind === 'gauge') return undefined;
  const pair = CALL_LABELS.find((both) => both.every((label) => labels.includes(label)));
  if (pair) return { callers: [pair[0]], callee: pair[1], isPeer: false };
  const peer = PEER_LABELS.find((label) => labels.includes(label));
  return peer ? { callers: serviceLabelsOf(metric, labels), callee: peer, isPeer: true } : undefined;
}
