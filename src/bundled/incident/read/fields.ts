import { isObject, type JsonObject } from '../../../core/json.ts';
import { detached } from '../collections.ts';
import type { ServiceNames } from '../store/services.ts';

/** What exporters call each field, best first, without case or punctuation. */
const NAMES = {
  time: `timestamp time datetime ts timeunixnano timestampms timestamputc timeutc timems timestamps eventtime
    unixtime epoch asctime logtime timegenerated createdat t date`,
  start: 'starttimeunixnano starttime start startedat starttimestamp startts begin',
  end: 'endtimeunixnano endtime end endedat endtimestamp finishtime',
  service: `servicename service resourceservicename resourceattributesservicename processservicename svc app
    appname application kuberneteslabelsapp labelsservicename labelsapp fieldsservicename fieldsapp appkubernetesioname k8sdeploymentname deployment workload microservice`,
  instance: `podname pod kubernetespodname k8spodname resourcelabelspodname containername container
    kubernetescontainername cmdbid labelspod labelscontainer fieldspod fieldscontainer`,
  /** Often the service, but any of the above is surer. */
  source:
    'job labelsjob fieldsjob component instance source host hostname server target entity node nodename',
  level: 'level severity loglevel severitytext levelname detectedlevel lvl l',
  message: 'message msg log body textpayload jsonpayloadmessage logmessage line text content event m mt',
  error: 'error err exception errormessage errmessage exceptionmessage stacktrace stack errstack excinfo',
  trace: 'traceid trace ddtraceid oteltraceid contexttraceid',
  span: 'spanid span ddspanid otelspanid contextspanid',
  parent: 'parentspanid parentid parentspan parent',
  operation: 'operationname operation spanname name methodname op endpoint resource method',
  status: 'statuscode status httpstatuscode httpstatus grpcstatuscode grpcstatus otelstatuscode code iserror',
  peer: 'peerservice dbsystem dbsystemname messagingsystem',
  metric: 'metric metricname kpiname kpi measurement series',
  value: 'value val metricvalue reading',
} as const;

export type Field = keyof typeof NAMES;
export type Fields = Partial<Record<Field, string>>;

const MEANINGS = new Map(
  Object.entries(NAMES).flatMap(([field, names]) =>
    names.split(/\s+/).map((name, rank) => [name, { field: field as Field, rank }] as const),
  ),
);
/** A unit after the name of a time, as in `start_time_us` or `Time (UTC)`. */
const TIME_SUFFIX =
  /(?<=^(?:start|end|time|timestamp)(?:time)?)(?:unix|epoch)?(?:[mnu]?s|millis|micros|nanos?|utc)?$/;
const MAX_DEPTH = 3;
const MAX_CACHED_KEYS = 5000;

type Meaning = { field: Field; rank: number } | undefined;
const meaningsByKey = new Map<string, Meaning>();

function meaningOf(key: string): Meaning {
  if (meaningsByKey.has(key)) return meaningsByKey.get(key);
  const name = key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const meaning = MEANINGS.get(name) ?? MEANINGS.get(name.replace(TIME_SUFFIX, ''));
  if (meaningsByKey.size < MAX_CACHED_KEYS && key.length < 100) meaningsByKey.set(detached(key), meaning);
  return meaning;
}

export function fieldOf(key: string): Field | undefined {
  return meaningOf(key)?.field;
}

/** The column that holds each field. */
export function columnsOf(header: string[]): Partial<Record<Field, number>> {
  const indexes = fieldsOf(Object.fromEntries(header.map((name, index) => [name, index])));
  return Object.fromEntries(Object.entries(indexes).map(([field, index]) => [field, Number(index)]));
}

/** Gives a function that picks the fields out of a row. An empty cell is a missing field. */
export function rowReader(header: string[]): (cells: string[]) => Fields {
  const columns = Object.entries(columnsOf(header)) as [Field, number][];
  return (cells) => {
    const fields: Fields = {};
    for (const [field, index] of columns) fields[field] = cells[index] || undefined;
    return fields;
  };
}

/** The fields of a record, at any usual depth. */
export function fieldsOf(record: JsonObject): Fields {
  const fields: Fields = {};
  const ranks: Partial<Record<Field, number>> = {};
  const visit = (object: JsonObject, path: string, depth: number): void => {
    for (const key in object) {
      const value = object[key];
      if (isObject(value) && depth < MAX_DEPTH) visit(value, path + key, depth + 1);
      if (value === '' || (typeof value !== 'string' && typeof value !== 'number')) continue;
      const meaning = meaningOf(path + key);
      if (!meaning || meaning.rank >= (ranks[meaning.field] ?? Infinity)) continue;
      ranks[meaning.field] = meaning.rank;
      fields[meaning.field] = String(value);
    }
  };
  visit(record, '', 1);
  return fields;
}

export function serviceOf(
  { service, instance, source }: Pick<Fields, 'service' | 'instance' | 'source'>,
  names: ServiceNames,
): string | undefined {
  if (service) return names.named(service);
  const host = instance ?? source;
  return host ? names.ofInstance(host) : undefined;
}
