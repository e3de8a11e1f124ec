// The whole job: a service slows down, Prometheus notices, Alertmanager calls Muster, and Slack is told the cause.
// It is set up as the guide says.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { packageRoot } from '../../src/system/package.ts';
import { followGuide } from '../project/follow-guide.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually, receiver } from '../unattended/support.ts';
import { freePort } from '../unattended/dovecot.ts';
import { startShop } from './live-shop.ts';
import { ALERTMANAGER, PROMETHEUS, startAlertmanager, startPrometheus } from './monitoring.ts';

const GUIDE = readFileSync(
  join(packageRoot(), 'docs', 'guides', 'find-an-incidents-cause.md'),
  'utf8',
).replaceAll('\r\n', '\n');
const LATENCY = ['sum', 'count']
  .map((part) => `rate(http_request_duration_seconds_${part}{job="storefront"}[4s])`)
  .join(' / ');
const patiently = <T>(check: () => Promise<T> | T) => vi.waitFor(check, { timeout: 60_000, interval: 250 });

test.skipIf(!PROMETHEUS || !ALERTMANAGER)(
  'an alert ends as its cause in Slack, with the programs that MUSTER_TEST_PROMETHEUS and MUSTER_TEST_ALERTMANAGER name',
  { timeout: 180_000 },
  async () => {
    const [shop, slack, port] = [await startShop(), await receiver(), await freePort()];
    const [, byHand, byTrigger] = GUIDE.replaceAll(':7411', `:${port}`)
      .replace('triggers.yaml &', `triggers.yaml --port ${port} &`)
      .split(/## Fetch from Prometheus|## Investigate each alert/);
    const { route, receivers } = parse(/title="alertmanager.yml"\n([^`]*)/.exec(byTrigger)![1]);
    const alertmanager = await startAlertmanager({
      route: { ...route, group_wait: '2s', group_interval: '1s', repeat_interval: '1s' },
      receivers,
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
    const box = sandbox();
    box.env.SLACK_WEBHOOK_URL = slack.url;
    const follow = (part: string) =>
      followGuide(box, part.replaceAll('http://localhost:9090', prometheus.url));
    await follow(byTrigger);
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
    expect(page).toBe(`http://127.0.0.1:${port}`);
    expect((await (await fetch(`${page}/api/runs/${id}`)).json()).output.findings[0].subject).toBe('orders');
    expect(await (await fetch(`${page}/api/runs/${id}/report`)).text()).toContain('query: sum(rate(');
    await follow(byHand);

    await patiently(async () => expect(await notices()).toBeGreaterThan(2));
    shop.orders.workMs = 30;
    await eventually(async () =>
      expect(await prometheus.values('alertmanager_alerts{state="active"}')).toEqual([0]),
    );
    expect(
      await prometheus.values('alertmanager_notifications_failed_total{integration="webhook"} > 0'),
    ).toEqual([]);
    const runs = (await box.muster(['runs', '--json'])).json.map(({ run_id }) => run_id);
    expect(runs.filter((one) => one.startsWith('alerts-'))).toEqual([id]);
    expect(slack.received).toHaveLength(1);
  },
);
