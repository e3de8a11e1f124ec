import { asText, isObject, type JsonObject } from '../../../core/json.ts';
import { UNNAMED } from '../store/services.ts';
import type { Setting } from '../store/telemetry.ts';
import { wordsOf } from '../words.ts';
import { keyUnder } from './configuration.ts';
import { createLocator, listAt, textOf, type Locator } from './json.ts';
import { LogCollector } from './logs.ts';
import { parseNumber } from './numbers.ts';
import type { Reading } from './reading.ts';

const PARTS = ['deployment_id', 'logs', 'metrics', 'recent_commits', 'config_snapshot'];
const NORMAL = new Set(['baseline', 'normal']);
const LIMIT = new Set(['max', 'maximum', 'limit', 'capacity']);
/** Words that a value may have and its twin lacks: `pool_used` goes with `pool_max`. */
const FILLER = new Set(['used', 'usage', 'use', 'in', 'active', 'current', 'size', 'count', 'value', 'open']);

/** Reads an incident that comes as one document, and says whether this was one. */
export function readPayload(reading: Reading, payload: JsonObject, text: string): boolean {
  if (!PARTS.some((part) => part in payload)) return false;
  const { source, telemetry, clock } = reading;
  const owner = textOf(payload.service) || textOf(payload.service_name) || textOf(payload.deployment_id);
  const service = telemetry.services.named(owner || UNNAMED);
  const locatorAt = (part: string): Locator => {
    const locate = createLocator(text);
    locate(part);
    return locate;
  };

  const logs = typeof payload.logs === 'string' ? payload.logs.split('\n') : payload.logs;
  if (Array.isArray(logs)) readLogList(reading, logs, locatorAt('logs'), service);
  if (isObject(payload.metrics)) readGauges(reading, flatten(payload.metrics, locatorAt('metrics')), service);

  const locateCommit = locatorAt('recent_commits');
  for (const commit of listAt(payload, 'recent_commits')) {
    telemetry.commits.push({
      sha: textOf(commit.sha) || undefined,
      message: `${textOf(commit.message)}\n${textOf(commit.diff_summary)}`.trim(),
      time: clock.read(textOf(commit.timestamp ?? commit.date)),
      paths: [],
      diff: [],
      origin: { file: source.name, line: locateCommit(textOf(commit.sha ?? commit.message)) },
    });
  }
  if (isObject(payload.config_snapshot)) {
    const settings = flatten(payload.config_snapshot, locatorAt('config_snapshot'));
    const { name: file, isBaseline: isEarlier } = source;
    telemetry.configurations.push({ file, identity: 'config_snapshot', isEarlier, service, settings });
  }
  return true;
}

/** Reads a JSON list of lines or of records. */
export function readLogList(reading: Reading, list: unknown[], locate: Locator, owner?: string): void {
  const collector = new LogCollector(reading, list.slice(0, 200).map(asText), owner);
  for (const item of list) {
    collector.add(asText(item), locate(isObject(item) ? (Object.keys(item)[0] ?? '') : asText(item)));
  }
  collector.flush();
}

function flatten(object: JsonObject, locate: Locator, path = ''): Map<string, Setting> {
  return new Map(
    Object.entries(object).flatMap(([key, value]): [string, Setting][] => {
      const line = locate(key);
      return isObject(value)
        ? [...flatten(value, locate, keyUnder(path, key))]
        : [[keyUnder(path, key), { value: asText(value), line }]];
    }),
  );
}

function readGauges(
  { source, telemetry, skipped }: Reading,
  values: Map<string, Setting>,
  service: string,
): void {
  const metrics = [...values].flatMap(([name, { value: written, line }]) => {
    const [value, words] = [parseNumber(written), wordsOf(name)];
    if (value === undefined) {
      if (written !== 'null') skipped.add('metric', 'without a readable number', line, name);
      return [];
    }
    const role = words.some((word) => NORMAL.has(word))
      ? 'normal'
      : words.some((word) => LIMIT.has(word))
        ? 'max'
        : 'value';
    const rest = words.filter((word) => !NORMAL.has(word) && !LIMIT.has(word) && !FILLER.has(word));
    return [{ name, value, line, role, identity: rest.sort().join(' ') }];
  });
  const twins = new Map(metrics.map(({ role, identity, value }) => [`${role} ${identity}`, value]));
  for (const { name, value, line, role, identity } of metrics) {
    if (role !== 'value') continue;
    // `latency_p99_ms` may be paired with a shorter `latency_baseline_ms`.
    const twin = (wanted: string): number | undefined =>
      twins.get(`${wanted} ${identity}`) ??
      twins.get(`${wanted} ${identity.replace(/ ?\bp\d\d\b/, '').trim()}`);
    const origin = { file: source.name, line };
    telemetry.gauges.push({ service, name, value, normal: twin('normal'), max: twin('max'), origin });
  }
}
