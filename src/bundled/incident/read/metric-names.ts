// The conventions of Prometheus and OpenTelemetry by which a counter or a histogram is understood.

export const STATUS_LABELS: string[] =
  `http_response_status_code http_status_code status_code response_code code status
  http_status grpc_code grpc_status rpc_grpc_status_code outcome result`.split(/\s+/);

/** HTTP's 5xx, gRPC's faults of the server by number or name, or a word. It is valid in PromQL too. */
export const FAILED_STATUS: string =
  '5..|2|4|8|13|14|15|Unknown|Internal|Unavailable|DeadlineExceeded|ResourceExhausted|DataLoss|.*ERROR|[Ee]rror|[Ff]ail.*|FAIL.*';

const TIME_WORDS = /[_.](?:duration|latency|time|(?:milli|micro|nano)?seconds|ms)(?=[_.]|$)/gi;

export function isAboutTime(name: string): boolean {
  return name.search(TIME_WORDS) >= 0;
}

/** The analysis goes by a metric's words, so how often a duration was measured must not be called a duration. */
export function derivedName(
  name: string,
  figure: 'rate' | 'count_rate' | 'error_ratio' | 'mean' | 'p95',
): string {
  const base = name.replace(/[_.]total$/, '');
  if (figure === 'rate') return `${base}_rate`;
  if (figure === 'count_rate' || figure === 'error_ratio') return `${base.replace(TIME_WORDS, '')}_${figure}`;
  return `${base}${isAboutTime(base) && !/duration|latency/i.test(base) ? '_latency' : ''}_${figure}`;
}
