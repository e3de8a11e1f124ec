import { expect, test } from 'vitest';
import { readAll } from '../../src/bundled/incident/read/read-all.ts';
import { sandbox } from '../support/sandbox.ts';
import { asFiles, LOG_EXPORTS, METRIC_EXPORTS, nanos, TRACE_EXPORTS } from './exports.ts';
import { firing, fromGrafana, fromPagerDuty } from './notices.ts';
import { START_FILE } from './save.ts';
import { simulate, START } from './simulate.ts';

const calls = { edge: ['atlas', 'beacon'], atlas: ['cinder'], beacon: [], cinder: [] };

async function read(files: Record<string, unknown>, text = '') {
  const attachments = [{ name: 'case', path: sandbox(asFiles(files)).dir }];
  return (await readAll({ text, attachments }, new AbortController().signal)).telemetry;
}

test.each(
  (
    [
      ['errors', LOG_EXPORTS],
      ['slow_code', TRACE_EXPORTS],
      ['cpu', METRIC_EXPORTS],
    ] as const
  ).flatMap(([fault, writers]) => Object.entries(writers).map(([name, write]) => ({ fault, name, write }))),
)('finds $fault in an export of $name', async ({ fault, write }) => {
  const run = simulate({ seed: 1, fault, calls, culprit: 'cinder', requests: 70 });
  const box = sandbox({ ...asFiles(write(run)), ...START_FILE });
  const { findings, notes } = (await box.muster(['run', 'incident-agent', '-f', '.', '--json'])).json.output;
  expect(findings[0]).toMatchObject({ subject: 'cinder', line: expect.any(Number) });
  expect(notes.join()).not.toMatch(/skipped|not read|no data/);
});

test.each([
  ['cumulative', 2],
  ['delta', 'AGGREGATION_TEMPORALITY_DELTA'],
])(
  'makes rates, means and a share of errors of %s OTLP points, across lines',
  async (kind, aggregationTemporality) => {
    const exportAt = (step: number) => {
      const times = kind === 'delta' ? 1 : step;
      const point = (status: number, count: number, sum: number) => ({
        startTimeUnixNano: nanos(START + (kind === 'delta' ? step - 1 : 0) * 10_000),
        timeUnixNano: nanos(START + step * 10_000),
        attributes: [{ key: 'http.response.status_code', value: { intValue: String(status) } }],
        count: String(count * times),
        asInt: String(count * times),
        sum: sum * times,
      });
      const metrics = [
        {
          name: 'http.server.request.duration',
          histogram: { aggregationTemporality, dataPoints: [point(200, 30, 6), point(503, 10, 9)] },
        },
        {
          name: 'jobs',
          sum: {
            aggregationTemporality,
            isMonotonic: true,
            dataPoints: [{ ...point(0, 50, 0), attributes: [] }],
          },
        },
      ];
      return JSON.stringify({ resourceMetrics: [{ scopeMetrics: [{ metrics }] }] });
    };
    const { series } = await read({ 'cart.json': [1, 2, 3].map(exportAt).join('\n') });
    const apart = Object.fromEntries([1, 2, 3].map((step) => [`cart/${step}.json`, exportAt(step)]));
    const pointsIn = (store: typeof series) =>
      store.all().map(({ points }) => points.map(({ time, value }) => `${time} ${value}`).sort());
    for (const files of [apart, { 'cart.json': [3, 2, 1].map(exportAt).join('\n') }])
      expect(pointsIn((await read(files)).series)).toEqual(pointsIn(series));
    const last = series
      .all()
      .map(({ service, metric, labels, points }) => [
        service,
        metric,
        labels.slice(-3),
        points.at(-1)!.value,
      ]);
    expect(last).toEqual([
      ['cart', 'http.server.request_count_rate', '200', 3],
      ['cart', 'http.server.request.duration_mean', '200', 0.2],
      ['cart', 'http.server.request_count_rate', '503', 1],
      ['cart', 'http.server.request.duration_mean', '503', 0.9],
      ['cart', 'http.server.request_error_ratio', '', 0.25],
      ['cart', 'jobs_rate', '', 5],
    ]);
  },
);

test.each([
  ['m1', 'AWS/Lambda cart Duration', 'cart', 'Duration'],
  ['m1', 'CPUUtilization cart-api', 'cart-api', 'CPUUtilization'],
  ['cart_cpu', 'CPUUtilization', 'cart', 'CPUUtilization'],
  ['latency_1', 'cart', 'cart', 'latency'],
  ['m1', 'cart_latency', 'cart', 'latency'],
  ['m1', 'cart-queue Duration', 'cart-queue', 'Duration'],
  ['cart', 'Duration', 'cart', 'Duration'],
  ['m1', 'prod cart Latency', 'cart', 'Latency'],
  ['m1', 'app/cart/50dc6c495c0c9188 TargetResponseTime', 'cart', 'TargetResponseTime'],
  ['m1', 'TargetResponseTime', 'stock', 'TargetResponseTime'],
])("finds whose CloudWatch's result %s, labelled %s, is", async (Id, Label, service, metric) => {
  const MetricDataResults = [{ Id, Label, Timestamps: ['2031-03-18T14:05:00+00:00'], Values: [1] }];
  expect((await read({ 'stock.json': { MetricDataResults } })).series.all()).toMatchObject([
    { service, metric },
  ]);
});

const ID = 'ab12'.repeat(8);
const inStream = (logStreamName: string) => ({
  events: [{ logStreamName, timestamp: START, message: 'ERROR no' }],
});

test.each([
  [inStream(`ip-10-0-1-5-application.var.log.containers.cart-7d9c6b5f48-x2kqp_shop_cart-${ID}.log`), 'cart'],
  [inStream(`ecs/cart-firelens-${ID}`), 'cart'],
  [inStream(`ecs/app/${ID}`), 'stock'],
  [[{ labels: { container: 'cart' }, line: 'ERROR no', timestamp: '2031-03-18T14:05:00Z' }], 'cart'],
])('finds whose lines an export holds (%#)', async (document, service) => {
  expect((await read({ 'stock.json': document })).logs.templates()).toMatchObject([{ service }]);
});

test('says of each export that gives little or nothing why', async () => {
  const { notes, series } = await read({
    'a.json': { status: 'error', errorType: 'bad_data', error: 'parse error' },
    'b.json': {
      status: 'success',
      data: { resultType: 'vector', result: [{ metric: {}, value: [1, '1'] }] },
    },
    'c.json': { status: 'success', data: { resultType: 'streams', result: [] } },
    'd.json': { resourceLogs: [{ scopeLogs: [] }] },
    'e.json': {
      MetricDataResults: [{ Id: 'm1', Timestamps: [], Values: [], StatusCode: 'Forbidden' }],
      NextToken: 'more',
    },
    'f.json': { traces: [{ rootServiceName: 'cart', startTimeUnixNano: nanos(START), durationMs: 7 }] },
    'g.json': { data: { resultType: 'matrix', result: [{ metric: {}, values: [[START / 1000, 'words']] }] } },
    'h.json': { muster_incident: 2 },
  });
  for (const reason of [
    /a.json.*parse error/,
    /b.json.*query_range/,
    /c.json.*matched nothing/,
    /d.json holds no data/,
    /e.json is one page/,
    /e.json.*Forbidden for m1/,
    /f.json.*without their spans/,
    /g.json: skipped 1 point/,
    /h.json.*newer/,
  ])
    expect([...notes].join('\n')).toMatch(reason);
  expect(series.all()).toMatchObject([{ service: 'cart', points: [{ value: 7 }] }]);
});

test("keeps a stack trace with its error in Loki's backward order", async () => {
  const lines = ['ERROR write failed', 'java.io.IOException: disk full', '\tat a.B.c(B.java:1)'];
  const values = lines.map((line, index) => [`${START}00000${index}`, line]).reverse();
  const { logs } = await read({
    'loki.json': { data: { resultType: 'streams', result: [{ stream: { job: 'shop/cart' }, values }] } },
  });
  expect(logs.templates()).toMatchObject([
    { service: 'cart', samples: { first: { text: expect.stringMatching(/write failed.*disk full/) } } },
  ]);
});

const MAP = {
  'dependencies.csv':
    'caller,callee\nWebShop,basket\nbasket,stock-api\nbasket,stock-db\nbasket,basket\n,basket\n',
};

test.each([
  [MAP, ['case/dependencies.csv: skipped 1 call without a caller or a callee, first on line 6.']],
  [
    { 'map.csv': 'Callee;Calls;Caller\r\nbasket;1;WebShop\r\nstock-api;2;basket\r\nstock-db;3;basket\r\n' },
    [],
  ],
  [
    {
      'map.csv':
        'service,dependency,created_at\nWebShop,basket,2030-01-01\nbasket,"stock-api, stock-db",2030-01-01\n',
    },
    [],
  ],
  [
    {
      'map.json': {
        data: ['WebShop basket', 'basket stock-api', 'basket stock-db'].map((pair) => ({
          parent: pair.split(' ')[0],
          child: pair.split(' ')[1],
          callCount: 1,
        })),
      },
    },
    [],
  ],
])('reads a service map (%#)', async (files, expected) => {
  const { calls: found, notes } = await read(files);
  expect(found.map(({ caller, callee }) => `${caller}>${callee}`)).toEqual([
    'WebShop>basket',
    'basket>stock-api',
    'basket>stock-db',
  ]);
  expect([...notes].map((note) => note.replace('\\', '/'))).toEqual(expected);
});

const annotated = (job: string, annotations: object) => ({
  status: 'firing',
  alerts: [{ labels: { alertname: 'Burn', job }, annotations }],
});

test.each([
  ['Alert: latency of WebShop', { title: 'latency of WebShop', service: 'WebShop', symptom: 'latency' }],
  ['why is the web shop so slow?', { service: 'WebShop', symptom: 'latency' }],
  ['[FIRING:2] StockApiDown', { service: 'stock-api', symptom: 'availability' }],
  [
    'Paged for 5xx on basket-service since 2031-03-18 15:05 +01:00',
    { service: 'basket', symptom: 'errors', startedAt: START },
  ],
  ['Alert: high CPU\nService: stock-db', { service: 'stock-db', symptom: 'saturation' }],
  ['Alert: latency of billing', { title: 'latency of billing', service: undefined }],
  [
    firing(
      [{ alertname: 'Old' }, 1e12, 'resolved'],
      [{ alertname: 'Late' }, START + 1],
      [{ alertname: 'HighP99', pod: 'basket-7d9c6b5f48-x2kqp' }, START],
    ),
    { service: 'basket', symptom: 'latency', startedAt: START },
  ],
  [
    fromGrafana(3, [{ alertname: 'Error rate', job: 'stock-api' }, START, 'resolved']),
    { service: 'stock-api', symptom: 'errors', startedAt: START },
  ],
  [firing([{ alertname: 'HIGHLATENCY', job: 'basket' }, START]), { service: 'basket', symptom: 'latency' }],
  [annotated('WebShop', { summary: 'The basket is slow' }), { service: 'WebShop', symptom: 'latency' }],
  [
    annotated('blackbox', { summary: 'It burns', description: 'basket is slow' }),
    { service: 'basket', symptom: 'latency' },
  ],
  [fromPagerDuty('triggered', 'e1', START), { service: 'basket', symptom: 'errors', startedAt: START }],
])('reads an alert (%#)', async (said, expected) => {
  const { alert, startedAt, notes } = await read(MAP, typeof said === 'string' ? said : JSON.stringify(said));
  expect(alert).toMatchObject(expected);
  expect(startedAt).toBe(alert!.startedAt);
  expect([...notes].join().includes('names none of the services')).toBe(!alert!.service);
});

test('says how it read an alert, and that it knows no zone by its name', async () => {
  const { notes } = await read(MAP, 'Alert: basket is slow since 2031-03-18 14:05 CET');
  expect([...notes].join('\n')).toMatch(
    /"CET" was passed over[^]*latency of basket, since 2031-03-18T14:05:00Z/,
  );
});

test('takes no alert from a bare question, and prefers started_at to the time of an alert', async () => {
  expect((await read(MAP, 'What went wrong?')).alert).toBeUndefined();
  const alert = firing([{ alertname: 'Slow' }, START + 60_000]);
  expect(await read({ ...MAP, ...START_FILE, 'alert.json': alert })).toMatchObject({
    startedAt: START,
    alert: { startedAt: START + 60_000 },
  });
});
