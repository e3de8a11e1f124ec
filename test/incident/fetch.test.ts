import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recentTimeIn } from '../../src/bundled/incident/read/alert.ts';
import { packageRoot } from '../../src/system/package.ts';
import { serveIn } from '../server/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { freePort } from '../unattended/dovecot.ts';
import { eventually } from '../unattended/support.ts';
import { nanos } from './exports.ts';
import { jaeger, loki, serving, type Answer } from './mock-sources.ts';
import { firing } from './notices.ts';
import { simulate, START, type Fault, type Run } from './simulate.ts';

const FAULT_AT = Math.floor(Date.now() / 1000 - 3600) * 1000;
const ALERT = JSON.stringify(firing([{ alertname: 'HighErrorRate', service: 'edge' }, FAULT_AT]));
const TOKEN = 'glc-0123456789-abcdef';

function anHourAgo(fault: Fault): Run {
  const run = simulate({
    seed: 1,
    fault,
    calls: { edge: ['atlas'], atlas: ['cinder'], cinder: [] },
    culprit: 'cinder',
    requests: 70,
  });
  const shift = FAULT_AT - START;
  return {
    ...run,
    logs: run.logs.map((log) => ({ ...log, time: log.time + shift })),
    spans: run.spans.map((span) => ({ ...span, start: span.start + shift, end: span.end + shift })),
  };
}

function investigate(inputs: Record<string, string>, env = {}, more: string[] = [], box = sandbox()) {
  const settings = Object.entries(inputs).flatMap(([name, address]) => ['--set', `${name}=${address}`]);
  return box.muster(['run', 'incident-agent', ...settings, ...more], { input: ALERT, env });
}

const guarded =
  (answer: Answer): Answer =>
  (url, headers) =>
    headers.authorization === `Bearer ${TOKEN}` ? answer(url, headers) : [401, 'no'];

test('uses the sources that answer, names the one that is down, and shows and saves no token', async () => {
  const run = anHourAgo('errors');
  run.logs.push({ ...run.logs.at(-1)!, level: 'error', message: `cannot send with ${TOKEN}` });
  const [logs, traces] = [await serving(guarded(loki(run))), await serving(jaeger(run, 'v3'))];
  const inputs = { prometheus: `http://127.0.0.1:${await freePort()}`, loki: logs.url, jaeger: traces.url };
  const env = {
    LOKI_URL: `${logs.url}/`,
    LOKI_TOKEN: TOKEN,
    LOKI_TENANT: 'shop',
    MUSTER_SAVE_TELEMETRY: 'kept',
  };
  const box = sandbox();
  const { output } = (await investigate(inputs, env, ['--json', '--report', 'report.html'], box)).json;
  expect(output.findings[0].subject).toBe('cinder');
  expect(output.notes.join('\n')).toMatch(/^prometheus was not used: Could not reach http:\/\/127/m);
  expect(new Set([...logs.requests, ...traces.requests].map(({ method }) => method))).toEqual(
    new Set(['GET']),
  );
  expect(logs.requests[0].headers['x-scope-orgid']).toBe('shop');
  expect(traces.requests.filter(({ headers }) => headers.authorization)).toEqual([]);

  const evidence = output.signals.slice(0, -1);
  expect(evidence.filter(({ source }) => !source.query)).toEqual([]);
  const { query } = evidence.find(({ kind, subject }) => kind === 'log' && subject === 'cinder').source;
  const range = new URLSearchParams({ query, start: nanos(FAULT_AT), end: nanos(Date.now()) });
  const [, reply] = loki(run)(new URL(`http://mock/loki/api/v1/query_range?${range}`), {});
  expect([query, reply]).toMatchObject([
    expect.stringMatching(/^\{service_name="cinder"\} \|= "/),
    { data: { result: [{ stream: { detected_level: 'error' } }] } },
  ]);
  expect(box.read('report.html')).toContain('query: /api/v3/traces/');

  const folder = join('kept', readdirSync(box.path('kept'))[0]);
  const again = await box.muster(['run', 'incident-agent', '-f', folder, '--report', 'report.md']);
  expect(again.stdout).toContain('prometheus was not used');
  for (const shown of [again.stdout, box.read('report.md')]) expect(shown).toContain(`query: ${query}\n`);
  const ranking = ({ findings }) =>
    findings.map(({ label, confidence, signals, line }) => [label, confidence, signals, line]);
  expect(ranking((await box.muster(['run', 'incident-agent', '-f', folder, '--json'])).json.output)).toEqual(
    ranking(output),
  );

  const written = [box.dir, box.home]
    .flatMap((root) => readdirSync(root, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile());
  expect(
    written.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(TOKEN)),
  ).toEqual([]);
});

test.each(['v3', 'v1'] as const)("pages through Jaeger's %s API, and takes each span once", async (api) => {
  const run = anHourAgo('slow_code');
  const { output } = (await investigate({ jaeger: (await serving(jaeger(run, api))).url }, {}, ['--json']))
    .json;
  expect(output.findings[0].subject).toBe('cinder');
  expect(output.signals.at(-1).text).toContain(`Read ${run.spans.length.toLocaleString('en')} spans`);
});

test('pages through Loki without losing or repeating lines that share a time, up to its limit', async () => {
  const lines = (service: string, count: number) =>
    Array.from({ length: count }, (_, index) => ({
      service,
      level: 'info' as const,
      time: FAULT_AT + Math.floor(index / 7),
      message: `served ${index}`,
      trace: '',
      span: '',
    }));
  const whole = await serving(loki({ logs: lines('a "quoted\\" name', 2500) }));
  expect((await investigate({ loki: whole.url }, {}, ['--json'])).json.output.signals.at(-1).text).toContain(
    'Read 2,500 log lines',
  );
  const busy = await serving(loki({ logs: lines('edge', 9000) }));
  const { output } = (await investigate({ loki: busy.url }, {}, ['--json'])).json;
  expect(output.notes).toContain('loki: only the newest 3000 lines of a period were used for edge.');
  expect(output.signals.at(-1).text).toContain('Read 3,000 log lines');
});

test("takes a busy service's lines from around the alert, though it has since recovered", async () => {
  const logs = Array.from({ length: 12_000 }, (_, index) => {
    const time = FAULT_AT - 60_000 + index * 30;
    const isFailing = time >= FAULT_AT && time < FAULT_AT + 90_000;
    const level = isFailing ? ('error' as const) : ('info' as const);
    return {
      service: 'edge',
      level,
      time,
      message: isFailing ? 'pool exhausted' : 'served',
      trace: '',
      span: '',
    };
  });
  const { output } = (await investigate({ loki: (await serving(loki({ logs }))).url }, {}, ['--json'])).json;
  expect(output.findings[0].label).toContain('pool exhausted');
});

test('fetches the streams that lack the first naming label, and passes on a warning', async () => {
  const lists = {
    labels: ['app', 'container'],
    'label/app/values': ['edge'],
    'label/container/values': ['cinder'],
  };
  const older = await serving(({ pathname }) => {
    const data = lists[pathname.replace('/loki/api/v1/', '')];
    return [
      200,
      { status: 'success', data: data ?? { result: [] }, warnings: data ? [] : ['partial response'] },
    ];
  });
  const { stderr } = await investigate({ loki: older.url });
  expect(new Set(older.requests.flatMap(({ url }) => url.searchParams.get('query') ?? []))).toEqual(
    new Set(['{container=~".+", app=""}', '{app="edge"}', '{container="cinder", app=""}']),
  );
  expect(stderr.match(/may lack something.*?partial response/g)).toHaveLength(1);
});

test('a model that is sure of a victim does not put it first', async () => {
  const box = sandbox();
  const finding = {
    label: 'edge fails',
    description: 'It does.',
    subject: 'edge',
    confidence: 1,
    severity: 'high',
    signals: ['sig_001'],
  };
  await box.model(({ last }) =>
    last.includes('A panel reached') ? 'Done.' : { json: { findings: [finding] } },
  );
  const { url } = await serving(loki(anHourAgo('errors')));
  const { findings } = (await investigate({ loki: url }, {}, ['--json'], box)).json.output;
  expect(findings[0].subject).toBe('cinder');
  expect(findings.find((one) => one.contributing_agents.includes('symptom_analyst')).subject).toBe('edge');
});

test("a caller's address gets no token, a redirect is not followed, and a stranger's words are not passed on", async () => {
  const stranger = await serving(() => [500, 'the words of some other server']);
  const chosen = await serving(() => [302, '', { location: `${stranger.url}/moved` }]);
  const env = {
    PROMETHEUS_URL: chosen.url,
    PROMETHEUS_TOKEN: TOKEN,
    PROMETHEUS_USER: '42',
    LOKI_TOKEN: TOKEN,
  };
  const server = await serveIn(sandbox(), [], env);
  const failureWith = async (inputs: object) => {
    const id = await server.start('incident-agent', '', { inputs });
    return eventually(async () => (await server.state(id)).error.message);
  };
  expect(await failureWith({ prometheus: stranger.url, loki: stranger.url })).toMatch(
    /loki was not used: \S+ answered 500\. prometheus was not/,
  );
  expect(await failureWith({ prometheus: chosen.url })).toContain('a redirect, which is not followed');
  expect(chosen.requests[0].headers.authorization).toBe(`Basic ${btoa(`42:${TOKEN}`)}`);
  expect(stranger.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test('says what to do about a refusal, a page that is no API, and an address with a password', async () => {
  const [closed, page] = [await serving(guarded(() => [200, {}])), await serving(() => [200, '<html>'])];
  const { code, stderr } = await investigate(
    { loki: closed.url, prometheus: page.url },
    { LOKI_TOKEN: TOKEN },
  );
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/401\. Set LOKI_TOKEN, and LOKI_URL[^]*does not answer as prometheus/),
  ]);
  const refused = await investigate({ loki: closed.url.replace('//', '//me:sesame@') });
  expect(refused.stderr).toMatch(/The input loki is not a plain.*LOKI_TOKEN/);
  expect([refused.stderr.includes('sesame'), closed.requests.length]).toEqual([false, 1]);
});

test('asks a busy server again, and goes on without a service that it refuses', async () => {
  const answer = loki(anHourAgo('errors'));
  const flaky = await serving((url, headers) => {
    if (flaky.requests.length === 1) return [429, 'too many outstanding requests'];
    return url.search.includes('atlas') ? [400, 'the query would read too many bytes'] : answer(url, headers);
  });
  const { output } = (await investigate({ loki: flaky.url }, {}, ['--json'])).json;
  expect(output.findings[0].subject).toBe('cinder');
  expect(output.notes.join('\n')).toMatch(
    /loki: 1 of 3 services could not be fetched.*400: the query would read too many/,
  );
});

test('replays what was recorded before the agent had inputs', async () => {
  const agent = readFileSync(join(packageRoot(), 'registry', 'incident-agent', 'agent.yaml'), 'utf8');
  const earlier = agent.replace(/^inputs:\r?\n(  .*\r?\n)+/m, '');
  const box = sandbox({ 'agent.yaml': earlier });
  expect([
    earlier.includes('loki'),
    (await box.muster(['test', './agent.yaml', '--record', 'tape.json'])).code,
  ]).toEqual([false, 0]);
  box.write({ 'agent.yaml': agent });
  expect((await box.muster(['test', './agent.yaml', '--replay', 'tape.json'])).stdout).toContain('2 passed');
});

test('still asks for input when it is given neither that nor an address', async () => {
  expect(await sandbox().muster(['run', 'incident-agent'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no input'),
  });
});

test.each([
  ['slow for 20 minutes', '2031-03-18T13:45:00Z'],
  ['it began an hour ago', '2031-03-18T13:05:00Z'],
  ['errors since 13:50', '2031-03-18T13:50:00Z'],
  ['errors since 11:30 pm', '2031-03-17T23:30:00Z'],
  ['errors since 14:50 +01:00', '2031-03-18T13:50:00Z'],
  ['what happened at 2031-03-02 09:00?', '2031-03-02T09:00:00Z'],
  ['slow for 2 days', '2031-03-16T14:05:00Z'],
  ['slow since 2031-03-17', '2031-03-17T00:00:00Z'],
  ['it failed yesterday at 04:29', '2031-03-17T04:29:00Z'],
  ['p99 is over 20 ms', undefined],
])('dates "%s"', (prompt, time) => {
  expect(recentTimeIn(prompt, START)).toBe(time && Date.parse(time));
});
