import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { investigate } from './investigate.ts';

const at = (second: number) => new Date(Date.UTC(2030, 4, 6, 10, 0, second)).toISOString();
const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const START = { 'incident.json': JSON.stringify({ started_at: at(60) }) };
const quiet = times(60, (second) => `${at(second)} INFO stored entry ${second}`);
const failing = (...lines: string[]) =>
  [...quiet, ...times(20, (second) => `${at(60 + second)} ${lines.join('\n')}`)].join('\n');

test.each([
  [
    'Java',
    'ERROR write failed',
    'java.lang.RuntimeException: wrapped',
    '\tat a.B.c(B.java:1)',
    'Caused by: java.io.IOException: disk full',
  ],
  [
    'Python',
    'ERROR write failed',
    'Traceback (most recent call last):',
    '  File "a.py", line 1',
    'OSError: disk full',
  ],
])('cites a %s stack trace as one entry, with its root exception', async (_, ...lines) => {
  const { signals } = await investigate({ 'ledger.log.gz': gzipSync(failing(...lines)), ...START });
  expect(signals[0]).toMatchObject({ subject: 'ledger', source: { line: 61, end_line: 64 } });
  expect(signals[0]!.text).toMatch(/Logged 20 times in 20 lines.*write failed.*disk full/);
});

test('hides secrets in lines, labels and settings', async () => {
  const line =
    'ERROR login failed password=hunter22 "apiKey": "abc def" to pg://me:sesame@db with Bearer abcdefghijkl';
  const result = await investigate({
    'ledger.log': failing(line),
    'before.env': 'DB_PASSWORD=first\nA=1\n',
    'after.env': 'DB_PASSWORD=second\nA=1\n',
    ...START,
  });
  expect(JSON.stringify(result)).toContain('DB_PASSWORD went from [redacted] to [redacted]');
  expect(JSON.stringify(result)).not.toMatch(/hunter|abc def|sesame|abcdefgh|first|second/);
});

test('names each file that it does not understand, and goes on', async () => {
  const { best, notes } = await investigate({
    'ledger.log': failing('ERROR write failed'),
    'broken.json': '{\n"a": 1,\n}',
    'empty.log': '',
    'people.csv': 'name,age\nAna,30\n',
    'photo.png': Buffer.from('\x89PNG\r\n\x1A\n\0\0\0\x0D\x01\x02', 'latin1'),
    'todo.md': 'Call the vendor.\n',
  });
  expect(best!.subject).toBe('ledger');
  expect(notes!.join('\n')).toMatch(
    /empty.log.*empty[^]*people.csv.*name, age[^]*photo.png is not text[^]*todo.md[^]*broken.json.*line 3/,
  );
});

test('refuses a question that comes with no data, and reads the data after one', async () => {
  await expect(investigate({}, 'Why is it slow?')).rejects.toThrow('no telemetry');
  const { signals } = await investigate({}, `Why is it slow?\n\n${failing('ERROR write failed')}`);
  expect(signals[0]!.source).toEqual({ file: 'stdin', line: 61 });
});

test('blames a service that only its callers can speak of', async () => {
  const { best } = await investigate({
    'ledger.log': failing('ERROR dial tcp vault:5432: connection refused'),
    'vault.log': quiet.join('\n'),
    ...START,
  });
  expect(best!.subject).toBe('vault');
});

test('does not take a statement that moved in its file for a new one', async () => {
  const lines = times(
    120,
    (second) => `${at(second)} WARN store.go:${second < 60 ? 41 : 57} slow disk\n${at(second)} INFO ok`,
  );
  expect((await investigate({ 'ledger.log': lines.join('\n'), ...START })).findings).toEqual([]);
});

test('reads a counter as its rate', async () => {
  const counter = (growth: (second: number) => number) => {
    const values = times(12, (step) => [Date.parse(at(step * 10)) / 1000, String(growth(step * 10))]);
    const result = [{ metric: { __name__: 'cpu_seconds_total', pod: 'ledger-0' }, values }];
    return investigate({ 'cpu.json': JSON.stringify({ data: { resultType: 'matrix', result } }), ...START });
  };
  expect((await counter((second) => second)).findings).toEqual([]);
  const { signals } = await counter((second) => second + 9 * Math.max(0, second - 60));
  expect(signals[0]!.text).toMatch(/^ledger: .* from 1 to 10 a second/);
});

test("reads a dashboard's export, and says which cell it could not", async () => {
  const rows = times(
    12,
    (step) => `${at(step * 10)};${step < 6 ? '80,5 ms' : '1,2 s'};${step === 2 ? 'about 7' : '7,5 ms'}`,
  );
  const { signals, notes } = await investigate({
    'Latency.csv': ['sep=;', 'Time;ledger;vault', ...rows].join('\r\n'),
  });
  expect(signals[0]).toMatchObject({
    text: expect.stringMatching(/^ledger: .* from 80.5 to 1,200/),
    source: { line: 9 },
  });
  expect(notes!.join()).toContain('skipped 1 cell without a readable number, first on line 5: "about 7"');
});

const commit = (sha: string, second: number, message: string, path: string, before: string, after: string) =>
  `commit ${sha}\nDate:   ${at(second)}\n\n    ${message}\n\ndiff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-${before}\n+${after}\n`;
const COMMITS = [
  commit('ccccccc', 90, 'Raise the pool again', 'ledger/db.py', 'pool = 2', 'pool = 50'),
  commit('bbbbbbb', 20, 'Explain the pool', 'docs/pool.md', 'pool', 'the pool'),
  commit('aaaaaaa', 10, 'Tidy up', 'ledger/db.py', 'pool = 50', 'pool = 2'),
].join('\n');

test('suspects the earlier commit that fits the symptom, and no commit without one', async () => {
  const { best, signals } = await investigate({
    'git.txt': COMMITS,
    'ledger.log': failing('ERROR pool exhausted'),
    ...START,
  });
  expect(best).toMatchObject({ subject: 'ledger', contributing_agents: ['commit', 'log'] });
  expect(signals.filter(({ kind }) => kind === 'commit')).toMatchObject([
    { text: expect.stringContaining('aaaaaaa'), source: { line: 34 } },
  ]);
  expect(
    (await investigate({ 'git.txt': COMMITS, 'ledger.log': quiet.join('\n') })).best!.confidence,
  ).toBeLessThan(0.5);
});

test.each([
  ['config.before.yaml', 'config.after.yaml', (size: number) => `name: x\ndb:\n  pool_size: ${size}\n`],
  ['baseline/app.properties', 'app.properties', (size: number) => `# db\nname=x\ndb.pool_size=${size}\n`],
  ['old/settings.json', 'new/settings.json', (size: number) => `{\n"db": {\n"pool_size": ${size} } }`],
])('compares %s with %s', async (before, after, write) => {
  const { signals } = await investigate({
    [before]: write(50),
    [after]: write(2),
    'ledger.log': failing('ERROR pool exhausted'),
  });
  expect(signals.find(({ kind }) => kind === 'config')).toMatchObject({
    text: expect.stringContaining('ledger: db.pool_size went from 50 to 2, which fits'),
    source: { line: 3 },
  });
});

const payload = (queue: number, logs: string[]) =>
  JSON.stringify(
    {
      deployment_id: 'release-7',
      logs,
      metrics: {
        latency_p99_ms: queue * 10,
        latency_baseline_p99_ms: 95,
        queue_depth: queue,
        queue_depth_max: 500,
      },
      recent_commits: [
        { sha: 'abc1234', message: 'Drop the queue consumers to one', diff_summary: '8 -> 1' },
      ],
      config_snapshot: { QUEUE_WORKERS: 1 },
    },
    null,
    2,
  );

test('reads one JSON payload', async () => {
  const { best, signals } = await investigate(
    {},
    payload(500, ['INFO accepted', 'ERROR the queue is full', 'ERROR the queue is full']),
  );
  expect(best).toMatchObject({
    subject: 'release-7',
    contributing_agents: ['commit', 'config', 'log', 'metric'],
  });
  expect(signals.map(({ source, text }) => `${source.line} ${text}`)).toEqual(
    expect.arrayContaining([
      '9 release-7: latency_p99_ms rose from 95 to 5,000.',
      '11 release-7: queue_depth is 500, and its limit is 500.',
    ]),
  );
  expect((await investigate({}, payload(10, ['INFO accepted']))).best!.confidence).toBeLessThan(0.5);
});

const SERVICES = ['gate', 'ledger', 'shipping', 'mailer'];
const mixed = (write: (time: string, level: string, service: string, text: string) => string) =>
  times(80, (second) =>
    SERVICES.map((service) =>
      service === 'ledger' && second >= 60
        ? write(at(second), 'ERROR', service, 'write failed')
        : write(at(second), 'INFO', service, 'stored an entry'),
    ).join('\n'),
  ).join('\n');

test.each([
  ['a plain first word', 'all.log', mixed((...parts) => parts.join(' '))],
  [
    "Bunyan's name",
    'all.log',
    mixed((time, level, name, msg) =>
      JSON.stringify({ name, hostname: 'box', level: level === 'INFO' ? 30 : 50, msg, time }),
    ),
  ],
  ["Docker's file name", 'ledger-json.log', failing('ERROR write failed')],
  [
    "the kubelet's file name, with a short id",
    'ledger-0_shop_main-0a1b2c3d4e5f.log',
    failing('ERROR write failed'),
  ],
])('finds the service in %s', async (_, file, text) => {
  expect((await investigate({ [file]: text, ...START })).best!.subject).toBe('ledger');
});

test('does not take the words that messages begin with for services', async () => {
  const openers = { gate: 'request', ledger: 'entry', shipping: 'stored', mailer: 'cache' } as Record<
    string,
    string
  >;
  const log = mixed((time, level, service, text) => `${time} ${level} ${openers[service]} ${text}`);
  expect((await investigate({ 'ledger.log': log, ...START })).best!.subject).toBe('ledger');
});

test('names a commit that takes something away, without confidence, when there is nothing else', async () => {
  const { findings } = await investigate({
    'commits.txt': '9fceb02 Lower the number of seats\n1234abc Add a page\n',
  });
  expect(findings).toMatchObject([{ label: expect.stringContaining('9fceb02'), severity: 'low' }]);
});
