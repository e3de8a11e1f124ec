// A real Prometheus that holds an hour of a small cluster, with names and labels as the usual exporters give them.
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { PROMETHEUS, startPrometheus } from './monitoring.ts';
import { firing } from './notices.ts';

const MINUTE = 60_000;
const ALERT_AT = Math.floor(Date.now() / MINUTE - 240) * MINUTE;
const FAULT_AT = ALERT_AT - 7 * MINUTE;
const SERVICES = ['web', 'basket', 'stock "eu"', 'mailer'];

type Level = (isFaulty: boolean) => number | undefined;

/** It ends half a minute after the alert, as it does for a run that the alert starts. */
function series(name: string, labels: Record<string, string>, level: Level, seconds = 15) {
  const selector = Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`);
  const lines: string[] = [];
  let total = 0;
  for (let time = ALERT_AT - 70 * MINUTE; time <= ALERT_AT + MINUTE / 2; time += seconds * 1000) {
    const value = level(time >= FAULT_AT);
    if (value === undefined) continue;
    const noisy = name === 'up' ? value : value * (1 + 0.03 * Math.sin(time + name.length));
    total += noisy * seconds;
    lines.push(
      `${name}{${selector.join()}} ${/_(total|sum|count)$/.test(name) ? total : noisy} ${time / 1000}`,
    );
  }
  return lines;
}

function cluster(fault: 'errors' | 'cpu' | 'down') {
  const lines = SERVICES.flatMap((app, index) => {
    const labels = { app, job: 'pods', namespace: 'shop' };
    const isCause = (kind: string) => fault === kind && app === (kind === 'errors' ? 'stock "eu"' : 'basket');
    const failing = fault === 'errors' ? [2, 3, 6, 0][index] : fault === 'down' && index === 0 ? 4 : 0;
    const whileUp =
      (value: number): Level =>
      (isFaulty) =>
        isFaulty && isCause('down') ? undefined : value;
    const seconds = (isFaulty: boolean) =>
      (isFaulty && fault === 'cpu' && index < 2 ? 0.9 : 0) + 0.2 - 0.05 * index;
    const pod = {
      job: 'kubelet',
      service: 'kubelet',
      pod: `${app.split(' ')[0]}-7d9c6b5f48-x2kqp`,
      container: 'app',
    };
    return [
      series('up', labels, (isFaulty) => Number(!(isFaulty && isCause('down')))),
      series('http_server_requests_seconds_count', { ...labels, status: '200' }, whileUp(10)),
      series('http_server_requests_seconds_sum', { ...labels, status: '200' }, (isFaulty) =>
        whileUp(10 * seconds(isFaulty))(isFaulty),
      ),
      series('api_calls_total', { ...labels, code: '200' }, (isFaulty) =>
        whileUp(10 - (isFaulty ? failing : 0))(isFaulty),
      ),
      series('api_calls_total', { ...labels, code: '503' }, (isFaulty) => (isFaulty && failing) || undefined),
      series(
        'container_cpu_usage_seconds_total',
        pod,
        (isFaulty) => (isFaulty && isCause('cpu') ? 1.9 : 0.2),
        60,
      ),
    ].flat();
  });
  const calls = [0, 1].flatMap((index) =>
    series(
      'traces_service_graph_request_total',
      { client: SERVICES[index], server: SERVICES[index + 1] },
      () => 10,
    ),
  );
  return [...lines, ...calls].join('\n');
}

describe.skipIf(!PROMETHEUS)('on the Prometheus that MUSTER_TEST_PROMETHEUS names', () => {
  test.each([
    ['errors', 'HighErrorRate', 'stock "eu"'],
    ['cpu', 'HighLatency', 'basket'],
    ['down', 'HighErrorRate', 'basket'],
  ] as const)('finds the cause of %s, and again in what it saved', async (fault, alertname, cause) => {
    const prometheus = await startPrometheus({ history: cluster(fault) });
    const box = sandbox({ 'alert.json': JSON.stringify(firing([{ alertname, app: 'web' }, ALERT_AT])) });
    const args = ['run', 'incident-agent', '--json', '-f'];
    const env = { MUSTER_SAVE_TELEMETRY: 'kept' };
    const { output } = (
      await box.muster([...args, 'alert.json', '--set', `prometheus=${prometheus.url}/graph`], { env })
    ).json;
    expect(output.findings[0].subject, JSON.stringify(output.findings)).toBe(cause);

    const began = Date.parse(/begin at (\S+)\./.exec(output.notes.join())![1]);
    expect(Math.abs(began - FAULT_AT)).toBeLessThanOrEqual(MINUTE);
    expect(output.signals.at(-1).figure.edges).toContainEqual(['basket', 'stock "eu"']);
    for (const { kind, source } of output.signals.slice(0, -1))
      expect([kind, (await prometheus.values(source.query, FAULT_AT - MINUTE)).length], source.query).toEqual(
        ['metric', 1],
      );

    const folder = `kept/${readdirSync(box.path('kept'))[0]}`;
    const again = (await box.muster([...args, folder])).json.output;
    const withoutFolder = (value: unknown) =>
      JSON.stringify(value).replaceAll('\\\\', '/').replaceAll(`${folder}/`, '');
    expect(withoutFolder([again.findings, again.signals.slice(0, -1)])).toBe(
      withoutFolder([output.findings, output.signals.slice(0, -1)]),
    );
  });

  test('keeps to its limit of series, and says so', async () => {
    const history = Array.from({ length: 520 }, (_, index) =>
      series('queue_depth', { service: `worker${index}x` }, () => 5, 240),
    );
    const prometheus = await startPrometheus({ history: history.flat().join('\n') });
    const prompt = `Alert: backlog since ${new Date(ALERT_AT).toISOString()}`;
    const { output } = (
      await sandbox().muster([
        'run',
        'incident-agent',
        prompt,
        '--json',
        '--set',
        `prometheus=${prometheus.url}`,
      ])
    ).json;
    expect(output.notes).toContain('prometheus: only the first 500 series of queue_depth were used.');
    expect(output.findings).toEqual([]);
  });
});
