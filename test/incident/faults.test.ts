import { expect, test } from 'vitest';
import { investigate } from './investigate.ts';
import { LOG_FORMATS, METRIC_FORMATS, START_FILE, TRACE_FORMATS } from './save.ts';
import { FAULTS, simulate, START, type Options, type Run } from './simulate.ts';

const calls = {
  edge: ['atlas', 'beacon'],
  atlas: ['cinder', 'delta'],
  beacon: ['delta'],
  cinder: [],
  delta: [],
};
const small = (options: Options) => simulate({ calls, culprit: 'cinder', requests: 70, ...options });
const everything = (run: Run) => ({
  ...LOG_FORMATS.logfmt(run),
  ...TRACE_FORMATS.csv(run),
  ...METRIC_FORMATS.wide(run),
});

async function expectCulprit(files: Record<string, string>, subject = 'cinder') {
  const { best, notes } = await investigate(files);
  expect(best).toMatchObject({ subject, confidence: expect.toSatisfy((value) => value >= 0.5) });
  expect(notes!.filter((note) => /skipped|not read/.test(note))).toEqual([]);
}

test.each(FAULTS)('finds the service that has the fault %s, and not its callers', async (fault) => {
  await expectCulprit({ ...everything(small({ seed: 1, fault })), ...START_FILE });
});

test.each(['cpu', 'network', 'errors'] as const)('finds when the fault %s began', async (fault) => {
  await expectCulprit(everything(small({ seed: 2, fault })));
});

test('blames the caller for a delay on all of its links', async () => {
  const run = small({ seed: 3, fault: 'network', culprit: 'atlas' });
  await expectCulprit({ ...TRACE_FORMATS.csv(run), ...START_FILE }, 'atlas');
});

test('takes normal behaviour from a baseline folder', async () => {
  const run = small({ seed: 4, fault: 'silent_return' });
  const part = (isWanted: (time: number) => boolean) => {
    const half = {
      ...run,
      logs: run.logs.filter(({ time }) => isWanted(time)),
      spans: run.spans.filter(({ start }) => isWanted(start)),
    };
    return Object.entries({ ...LOG_FORMATS.docker(half), ...TRACE_FORMATS.csv(half) });
  };
  const baseline = part((time) => time < START).map(([name, text]) => [`baseline/${name}`, text]);
  await expectCulprit(Object.fromEntries([...baseline, ...part((time) => time >= START)]));
});

test.each([5, 6, 7])('is not confident about a healthy system (seed %i)', async (seed) => {
  const files = everything(small({ seed }));
  for (const start of [START_FILE, {}]) {
    const { best } = await investigate({ ...files, ...start });
    expect(best?.confidence ?? 0).toBeLessThan(0.5);
  }
});

test.each(Object.entries(LOG_FORMATS))('reads logs saved as %s', async (_, save) => {
  await expectCulprit({ ...save(small({ seed: 8, fault: 'errors' })), ...START_FILE });
});

test.each(Object.entries(TRACE_FORMATS))('reads traces saved as %s', async (_, save) => {
  const { signals } = await investigate({ ...save(small({ seed: 9, fault: 'slow_code' })), ...START_FILE });
  expect(signals[0]!.text).toMatch(/^cinder: Own time in shop.cinder\/Get rose from [\d.]+ ms to \d{3} ms/);
  const { best } = await investigate({ ...save(small({ seed: 9, fault: 'errors' })), ...START_FILE });
  expect(best!.label).toBe('cinder: shop.cinder/Get fails');
});

test.each(Object.entries(METRIC_FORMATS))('reads metrics saved as %s', async (_, save) => {
  await expectCulprit(save(small({ seed: 10, fault: 'cpu' })));
});

test('notices a service whose metrics stop', async () => {
  await expectCulprit({ ...METRIC_FORMATS.long(small({ seed: 11, fault: 'down' })), ...START_FILE });
});
