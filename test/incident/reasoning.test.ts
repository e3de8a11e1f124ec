// What an on-call engineer is told, in small systems whose every number is in view.
import { expect, test } from 'vitest';
import type { PanelOutput } from '../../src/core/findings.ts';
import { sandbox } from '../support/sandbox.ts';

const START = Date.UTC(2031, 0, 1, 12);
const MINUTES = Array.from({ length: 25 }, (_, at) => at - 20);
const ALERT = 'Alert: latency of shop';

/** A level that holds, a level before and from the start, or a value for each minute. */
type Values = number | [before: number, after: number] | ((minute: number) => number | undefined);
type System = Record<string, Record<string, Values>>;

function filesOf(system: System, calls: string[]): Record<string, string> {
  const valueOf = (values: Values, minute: number) =>
    typeof values === 'function'
      ? values(minute)
      : typeof values === 'number'
        ? values
        : values[minute < 0 ? 0 : 1];
  const rows = MINUTES.flatMap((minute) =>
    Object.entries(system).flatMap(([service, metrics]) =>
      Object.entries(metrics).map(([metric, values]) => [
        START + minute * 60_000,
        service,
        metric,
        valueOf(values, minute),
      ]),
    ),
  );
  return {
    'case/metrics.csv': ['time,service,metric,value', ...rows.filter((row) => row[3] !== undefined)].join(
      '\n',
    ),
    'case/incident.json': JSON.stringify({ started_at: new Date(START) }),
    ...(calls.length > 0 && { 'case/dependencies.csv': ['caller,callee', ...calls].join('\n') }),
  };
}

async function run(system: System, calls: string[], alert = ALERT, more = {}) {
  const box = sandbox({ ...filesOf(system, calls), ...more });
  const { json } = await box.muster(['run', 'incident-agent', alert, '-f', 'case', '--json']);
  const output: PanelOutput = json.output;
  return { ...output, box, labels: output.findings.map(({ label }) => label), said: output.notes.join('\n') };
}

const CHAIN: System = {
  shop: { latency: [100, 300], requests: 50 },
  orders: { latency: [40, 240], requests: 50 },
  stock: { latency: [10, 110], requests: 100 },
  search: { latency: 30, requests: 50 },
};
const CALLS = ['shop,orders', 'shop,search', 'orders,stock'];

test('names the cause, its path to the alert and its victims, and cites the sample', async () => {
  const { findings, labels, signals, box, requires_human_review: review } = await run(CHAIN, CALLS);
  expect(labels[0]).toBe('stock: latency rose');
  expect(labels.slice(1).sort()).toEqual([
    'orders: latency rose, because of stock',
    'shop: latency rose, because of stock',
  ]);
  expect(findings[0]?.description).toContain('Path to the alert: stock → orders → shop.');
  expect(review).toBe(false);
  expect(signals[0]?.text).toBe(
    'stock: latency rose from 10 to 110 at its worst. That is enough for all of the change in shop.',
  );
  expect(box.read('case/metrics.csv').split('\n')[signals[0]!.source.line! - 1]).toMatch(
    /stock,latency,110$/,
  );
});

test('passes over a sharper change that is too small to matter, and one that was there before', async () => {
  const { labels } = await run(
    {
      ...CHAIN,
      audit: { latency: [1, 50], requests: 1 },
      mail: { latency: (minute) => (minute < -12 ? 20 : 900), requests: 50 },
    },
    [...CALLS, 'stock,audit', 'shop,mail'],
  );
  expect(labels[0]).toBe('stock: latency rose');
  expect(labels.join()).not.toMatch(/audit|mail/);
});

test('says so when two services explain the alert equally well', async () => {
  const result = await run({ ...CHAIN, search: { latency: [10, 210], requests: 50 } }, CALLS);
  expect(result.said).toMatch(
    /does not single out a cause: it points about equally to (search and stock|stock and search)\./,
  );
  expect(result.findings[0]?.description).toMatch(/The metrics fit (search|stock) as well/);
  expect(result.requires_human_review).toBe(true);
});

test('says so too with no alert and no map', async () => {
  const { said } = await run(
    { stock: { latency: [10, 210] }, search: { latency: [10, 210] } },
    [],
    'What happened?',
  );
  expect(said).toContain('it points about equally to');
});

test('is not sure that load explains a symptom that does not show', async () => {
  const steady = { latency: 100, requests: [50, 150] } satisfies System[string];
  const result = await run({ shop: steady, orders: steady }, CALLS);
  expect([result.labels[0], result.requires_human_review]).toEqual(['shop: its traffic rose', true]);
});

test('doubts a map whose columns are the wrong way round', async () => {
  const { said } = await run(
    CHAIN,
    CALLS.map((call) => call.split(',').reverse().join()),
  );
  expect(said).toContain('On the map, shop calls no other service.');
});

test('says so when nothing changed', async () => {
  const { findings, said } = await run({ shop: { latency: 100 }, orders: { latency: 40 } }, CALLS);
  expect(findings).toEqual([]);
  expect(said).toContain('no clear change in the latency of shop');
  expect(said).toContain('nothing in the data explains the alert');
});

test('blames a slow dependency for the errors of a caller that times out', async () => {
  const system: System = {
    shop: { ...CHAIN.shop, availability: [100, 90] },
    orders: { ...CHAIN.orders, availability: [100, 90] },
    stock: { ...CHAIN.stock, availability: 100 },
  };
  const { labels, signals } = await run(system, CALLS, 'Alert: availability of shop');
  expect(labels[0]).toBe('stock: latency rose');
  expect(labels).toContain('orders: availability fell, because of stock');
  expect(signals.find(({ subject }) => subject === 'orders')?.figure).toMatchObject({
    title: 'orders: 100 − availability',
    points: expect.arrayContaining([[START, 10]]),
  });
});

test('blames the caller for a call that it does not normally make', async () => {
  const backup = {
    latency: (minute: number) => (minute < 0 ? undefined : 100),
    requests: [0, 100],
  } satisfies System[string];
  const { labels } = await run({ ...CHAIN, backup }, [...CALLS, 'stock,backup']);
  expect(labels[0]).toBe('stock: latency rose');
});

test('takes a load balancer for a view of the service behind it', async () => {
  const { labels } = await run({ ...CHAIN, 'lb.eu.example.com': { latency: [5, 205], requests: 50 } }, [
    ...CALLS,
    'shop,lb.eu.example.com',
  ]);
  expect(labels[0]).toBe('stock: latency rose');
  expect(labels).toContain('lb.eu.example.com: latency rose, because of stock');
});

test('takes a processor that keeps step with the traffic for load, and one that does not for a fault', async () => {
  const under = (cpu: number): System => ({
    shop: { latency: [100, 130], requests: [50, 150] },
    orders: { latency: [40, 60], requests: [50, 150], cpu: [0.1, cpu] },
  });
  expect((await run(under(0.3), CALLS)).labels[0]).toBe('shop: its traffic rose');
  expect((await run(under(2), CALLS)).labels[0]).toBe('orders: cpu rose');
});

test('blames a dependency that stopped reporting for the errors above it', async () => {
  const untilTheStart = (value: number) => (minute: number) => (minute < 1 ? value : undefined);
  const system: System = {
    shop: { error_ratio: [0, 0.4] },
    orders: { error_ratio: untilTheStart(0), up: [1, 0] },
    search: { error_ratio: 0, up: 1 },
  };
  const { labels } = await run(system, CALLS, 'Alert: errors of shop');
  expect(labels).toEqual(['orders: up fell', 'shop: error_ratio rose, because of orders']);
});

test("works out means from a histogram's counters", async () => {
  const histogram = (before: number, after: number): System[string] => ({
    http_duration_seconds_count: (minute) => 600 * (minute + 21),
    http_duration_seconds_sum: (minute) =>
      600 * (before * Math.min(minute + 21, 20) + after * Math.max(minute + 1, 0)),
  });
  const { signals } = await run({ shop: histogram(0.1, 0.3), orders: histogram(0.04, 0.24) }, CALLS);
  expect(signals[0]?.text).toMatch(
    /^orders: http_duration_seconds_mean rose from 0.04 to 0.24 .* all of the change/,
  );
});

test('finds the symptom itself when there is a map and no alert', async () => {
  const { labels, said } = await run(CHAIN, CALLS, 'What happened?');
  expect(labels[0]).toBe('stock: latency rose');
  expect(said).toContain('the latency of shop is taken as the symptom');
});

test('takes the map from traces', async () => {
  const spans = ['shop', 'orders', 'stock'].map(
    (service, at) =>
      `t1,s${at},${at ? `s${at - 1}` : ''},${service},get,${START + 60_000 + at},${300 - 50 * at}`,
  );
  const traces = {
    'case/spans.csv': ['trace_id,span_id,parent_id,service,name,start_time,duration_ms', ...spans].join('\n'),
  };
  const { findings } = await run(CHAIN, [], ALERT, traces);
  expect(findings[0]?.description).toContain('stock → orders → shop');
});

test("puts errors in the logs of the alert's dependencies before louder ones elsewhere", async () => {
  const lines = MINUTES.flatMap((minute) => {
    const line = (service: string, text: string) =>
      `${new Date(START + minute * 60_000).toISOString()} ${text.replace(' ', ` [${service}] `)}`;
    const errors = (service: string, count: number) =>
      Array.from({ length: minute < 0 ? 0 : count }, () => line(service, 'ERROR cannot write the file'));
    return [
      ...['shop', 'stock', 'backups'].flatMap((service) => [1, 2, 3].map(() => line(service, 'INFO done'))),
      ...errors('stock', 3),
      ...errors('backups', 9),
    ];
  });
  const first = async (alert: string) =>
    (await run({}, [...CALLS, 'cron,backups'], alert, { 'case/app.log': lines.join('\n') })).findings[0]
      ?.subject;
  expect(await first('What happened?')).toBe('backups');
  expect(await first('Alert: errors of shop')).toBe('stock');
});
