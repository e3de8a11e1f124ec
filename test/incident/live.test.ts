// The whole job: a service slows down, Prometheus notices, Alertmanager calls Muster, and Slack is told the cause.
import { expect, test, vi } from 'vitest';
import { serveIn } from '../server/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually, receiver } from '../unattended/support.ts';
import { freePort } from '../unattended/dovecot.ts';
import { startShop } from './live-shop.ts';
import { ALERTMANAGER, PROMETHEUS, startAlertmanager, startPrometheus } from './monitoring.ts';

const TRIGGERS = `triggers:
  alerts:
    agent: incident-agent
    webhook: { scheme: bearer, secret: "\${ALERT_TOKEN}" }
    inputs: { prometheus: "\${PROMETHEUS_URL}" }
    deliver: [{ slack: "\${SLACK_WEBHOOK_URL}" }]
`;
const ALERT_TOKEN = 'a-token-for-alerts';
const LATENCY = ['sum', 'count']
  .map((part) => `rate(http_request_duration_seconds_${part}{job="storefront"}[4s])`)
  .join(' / ');
const patiently = <T>(check: () => Promise<T> | T) => vi.waitFor(check, { timeout: 60_000, interval: 250 });

test.skipIf(!PROMETHEUS || !ALERTMANAGER)(
  'an alert ends as its cause in Slack, with the programs that MUSTER_TEST_PROMETHEUS and MUSTER_TEST_ALERTMANAGER name',
  { timeout: 180_000 },
  async () => {
    const [shop, slack, port] = [await startShop(), await receiver(), await freePort()];
    const webhook = {
      url: `http://127.0.0.1:${port}/triggers/alerts`,
      http_config: { authorization: { credentials: ALERT_TOKEN } },
    };
    const alertmanager = await startAlertmanager({
      route: { receiver: 'muster', group_wait: '2s', group_interval: '1s', repeat_interval: '1s' },
      receivers: [{ name: 'muster', webhook_configs: [webhook] }],
    });
    const prometheus = await startPrometheus({
      config: {
        global: { scrape_interval: '1s', evaluation_interval: '1s' },
        alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager.host] }] }] },
        scrape_configs: [...Object.values(shop), { name: 'alertmanager', host: alertmanager.host }].map(
          ({ name, host }) => ({
            job_name: name,
            static_configs: [{ targets: [host] }],
          }),
        ),
      },
      rules: [{ alert: 'HighLatency', expr: `${LATENCY} > 0.9`, for: '5s' }],
    });
    const box = sandbox({ 'triggers.yaml': TRIGGERS });
    const env = { ALERT_TOKEN, PROMETHEUS_URL: prometheus.url, SLACK_WEBHOOK_URL: slack.url };
    const muster = await serveIn(box, ['--triggers', 'triggers.yaml', '--port', String(port)], env);
    const notices = async () =>
      (await prometheus.values('alertmanager_notifications_total{integration="webhook"}'))[0];

    await patiently(async () =>
      expect((await prometheus.values('min(count_over_time(up[5m]))'))[0]).toBeGreaterThan(25),
    );
    // The one in the middle, which is neither the alert's nor the last.
    shop.orders.workMs = 1200;
    await patiently(() => expect(slack.received).toHaveLength(1));

    const { text } = slack.received[0].json;
    expect(text).toMatch(/^Alert: HighLatency\n[^]*\n1\. orders: /);
    const [, query] = /^query: (.*job="orders".*)$/m.exec(text)!;
    expect((await prometheus.values(query))[0]).toBeGreaterThan(1);
    const [, page, id] = /Report: <(.*)\/#\/history\/(.*)>$/.exec(text)!;
    expect(page).toBe(muster.url);
    expect((await muster.state(id)).output.findings[0].subject).toBe('orders');

    await patiently(async () => expect(await notices()).toBeGreaterThan(2));
    shop.orders.workMs = 30;
    await eventually(async () =>
      expect(await prometheus.values('alertmanager_alerts{state="active"}')).toEqual([0]),
    );
    expect(
      await prometheus.values('alertmanager_notifications_failed_total{integration="webhook"} > 0'),
    ).toEqual([]);
    expect((await box.muster(['runs', '--json'])).json).toHaveLength(1);
    expect(slack.received).toHaveLength(1);
  },
);
