import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loki, serving as mock } from '../incident/mock-sources.ts';
import { firing, fromGrafana, fromPagerDuty } from '../incident/notices.ts';
import { serveIn } from '../server/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { eventually, receiver, shop } from './support.ts';

const HOOK = 'a secret of some length';
const TRIGGERS = `triggers:
  alerts: { agent: refunds, webhook: { scheme: bearer, secret: "\${HOOK}" } }
  pages: { agent: refunds, webhook: { scheme: pagerduty, secret: "\${HOOK}" } }
  reviews: { agent: refunds, webhook: { scheme: bearer, secret: "\${HOOK}", events: [resolved] } }
`;
const [NINE, TEN, NOON] = [9, 10, 12].map((hour) => Date.UTC(2030, 0, 1, hour));
const [A, B] = ['a', 'b'].map((pod) => ({ alertname: 'Slow', pod }));

async function serving(box) {
  const server = await serveIn(box, ['--triggers', 'triggers.yaml'], { HOOK });
  async function send(notice: object, trigger = 'alerts') {
    const signature = createHmac('sha256', HOOK).update(JSON.stringify(notice)).digest('hex');
    const headers = { authorization: `Bearer ${HOOK}`, 'x-pagerduty-signature': `v1=${signature}` };
    const { json } = await server.post(`/triggers/${trigger}`, notice, headers);
    return json.run_id ?? json.status;
  }
  return { ...server, send };
}

test('one run serves an alert while it repeats and its group changes, also after a restart', async () => {
  const { box } = await shop({ 'triggers.yaml': TRIGGERS }, () => 'Seen.');
  const before = await serving(box);
  const [first, twin] = await Promise.all([before.send(firing([A, NINE])), before.send(firing([A, NINE]))]);
  expect([first, twin, await before.send(firing([B, TEN], [A, NINE]))]).toEqual([
    expect.stringMatching(/^alerts-/),
    first,
    first,
  ]);
  before.run.child.kill();
  await before.run;

  const { send } = await serving(box);
  expect(await send(firing([A, NINE, 'resolved'], [B, TEN]))).toBe(first);
  expect(await send(fromGrafana(7, [B, TEN]))).toBe(first);
  expect(await send(firing([B, TEN, 'resolved']))).toBe('ignored');
  const [anew, other] = [await send(firing([A, NOON])), await send(firing([{ alertname: 'Down' }, NOON]))];
  expect(new Set([first, anew, other, 'ignored']).size).toBe(4);
  expect([await send(firing([A, NINE])), await send(firing([A, NOON]))]).toEqual([first, anew]);

  expect(await send(firing([A, NOON]), 'reviews')).toBe('ignored');
  expect(await send(firing([A, NOON, 'resolved']), 'reviews')).toMatch(/^reviews-/);
});

test("PagerDuty's incident starts a run when it is triggered and when it is reopened", async () => {
  const { send } = await serving((await shop({ 'triggers.yaml': TRIGGERS }, () => 'Seen.')).box);
  const page = (type: string, id: string, at = NINE) => send(fromPagerDuty(type, id, NINE, at), 'pages');
  const first = await page('triggered', 'e1');
  expect([
    await page('triggered', 'e1'),
    await page('acknowledged', 'e2'),
    await page('resolved', 'e3'),
  ]).toEqual([first, 'ignored', 'ignored']);
  expect([first, await page('reopened', 'e4', NOON)]).toEqual([
    expect.stringMatching(/^pages-/),
    expect.not.stringContaining(first),
  ]);
});

test('a repeat tries again when no source answered the first time', async () => {
  const slack = await receiver();
  const logs = Array.from({ length: 9 }, (_, index) => ({
    service: 'ledger',
    level: 'error' as const,
    time: Date.now() - 5000 - index,
    message: 'cannot write',
    trace: '',
    span: '',
  }));
  let isBack = false;
  const source = await mock((url, headers) => (isBack ? loki({ logs })(url, headers) : [500, '']));
  const trigger = {
    agent: 'incident-agent',
    webhook: { scheme: 'bearer', secret: '${HOOK}' },
    inputs: { loki: source.url },
    deliver: [{ slack: slack.url }],
  };
  const { send, state } = await serving(
    sandbox({ 'triggers.yaml': JSON.stringify({ triggers: { alerts: trigger } }) }),
  );
  const notice = firing([A, Date.now()]);
  const id = await send(notice);
  await eventually(() =>
    expect(slack.received[0].json.text).toMatch(/^Alert: Slow[^]*failed.*loki was not used/),
  );
  expect(await send(notice)).toBe(id);
  await eventually(async () =>
    expect([source.requests.length, (await state(id)).status]).toEqual([2, 'failed']),
  );
  // Long enough for the trigger to report it, were a second failure news.
  await sleep(1000);
  isBack = true;
  await send(notice);
  await eventually(() => expect(slack.received[1].json.text).toContain('1. ledger'));
});

test("Slack gets a link to the report under the server's public name, and no other link", async () => {
  const slack = await receiver();
  const file = (url: string) => `public_url: ${url}
triggers:
  alerts: { agent: incident-agent, webhook: { scheme: bearer, secret: "\${HOOK}" }, deliver: [{ slack: "${slack.url}" }] }
`;
  const box = sandbox({
    'triggers.yaml': file('https://ops.example.com/muster/'),
    'bad.yaml': file('ops.example.com'),
  });
  const id = await (
    await serving(box)
  ).send({ service: 'ledger', logs: Array(9).fill('ERROR cannot write <!channel>') });
  await eventually(() => expect(slack.received).toHaveLength(1));
  const { text } = slack.received[0].json;
  expect(text).toMatch(/1\. ledger: .*&lt;!channel&gt;/);
  expect(text.match(/<.*/g)).toEqual([`<https://ops.example.com/muster/#/history/${id}>`]);

  const refused = await box.muster(['validate', 'bad.yaml'], { env: { HOOK } });
  expect(refused.stdout + refused.stderr).toMatch(/bad.yaml:1:.*not a plain http/);
});
