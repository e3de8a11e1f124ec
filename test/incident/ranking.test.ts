// The ranking from metrics, an alert and a service map, on random systems.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../src/bundled/incident/analyse/analyse.ts';
import { emptyTelemetry } from '../../src/bundled/incident/store/telemetry.ts';
import { investigate } from './investigate.ts';
import { ENTRY, HARDSHIPS, simulateMap, type Scenario } from './simulate-map.ts';

const SMALL = { services: 12, samples: [40, 5, 5] } satisfies Partial<Scenario>;
const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

const scenarioOf = (seed: number, more: Partial<Scenario> = {}): Scenario => ({
  seed,
  symptom: seed % 2 ? 'latency' : 'errors',
  ...SMALL,
  ...more,
});

async function ranked(scenario: Scenario, rewrite = (text: string) => text) {
  const { files, alert, cause } = simulateMap(scenario);
  const rewritten = Object.entries(files).map(([name, text]) => [
    name,
    name.endsWith('.csv') ? rewrite(text) : text,
  ]);
  const result = await investigate(Object.fromEntries(rewritten), alert);
  return { ...result, cause };
}

const scores = ({ findings }: Awaited<ReturnType<typeof ranked>>) =>
  findings.map(({ confidence }) => confidence);

test.each(Object.entries(HARDSHIPS))(
  'names the cause in at least six of eight systems: %s',
  async (_, hardship) => {
    const results = await Promise.all(SEEDS.map((seed) => ranked(scenarioOf(seed, hardship))));
    expect(results.filter(({ best, cause }) => best?.subject === cause).length).toBeGreaterThanOrEqual(6);
  },
);

test.each(SEEDS)('blames the load, and no dependency, when only the traffic rose (seed %i)', async (seed) => {
  const { best, findings } = await ranked(scenarioOf(seed, { symptom: 'latency', fault: 'none', surge: 3 }));
  expect(best).toMatchObject({
    label: `${ENTRY}: its traffic rose`,
    description: expect.stringContaining('change in load'),
  });
  expect(findings.filter(({ confidence }) => confidence >= 0.5)).toEqual([best]);
});

test.each([1, 2, 3])('does not depend on names, the order of rows or the unit (seed %i)', async (seed) => {
  const plain = await ranked(scenarioOf(seed));
  const renamed = await ranked(scenarioOf(seed), (text) =>
    text.replace(/part(\d+)x/g, (_, number) => `z${99 - number}z`),
  );
  const backwards = await ranked(scenarioOf(seed), (text) => {
    const [header, ...rows] = text.split('\n');
    return [header, ...rows.toReversed()].join('\n');
  });
  const inSeconds = await ranked(scenarioOf(seed), (text) =>
    text
      .replace('latency_ms', 'latency_seconds')
      .replace(/^(\d+,\w+,)([\d.]+)/gm, (_, start, ms) => start + (ms / 1000).toFixed(5)),
  );
  expect(plain.best?.subject).toBe(plain.cause);
  for (const other of [renamed, backwards, inSeconds]) expect(scores(other)).toEqual(scores(plain));
});

test('gives strengths from 0 to 1, and no service as its own cause, whatever the values and the map', () => {
  const service = fc.constantFrom('a', 'b', 'c', 'd', 'lb.example.com');
  const value = fc.option(
    fc.oneof(fc.constantFrom(0, 1, 100, -1), fc.double({ min: 1e-3, max: 1e6, noNaN: true })),
    { nil: undefined },
  );
  const series = fc.record({
    service,
    metric: fc.constantFrom('latency', 'latency_p99', 'availability', 'errors_total', 'requests', 'cpu'),
    labels: fc.constantFrom('', 'pod=2'),
    values: fc.array(value, { minLength: 14, maxLength: 20 }),
  });
  const world = fc.record({
    all: fc.array(series, { minLength: 8, maxLength: 25 }),
    calls: fc.array(fc.record({ caller: service, callee: service })),
    alert: fc.option(
      fc.record({
        title: fc.constant(''),
        service,
        symptom: fc.constantFrom('latency', 'errors', undefined),
      }),
      { nil: undefined },
    ),
    startedAt: fc.integer({ min: 0, max: 20 }),
  });
  let weighed = 0;
  fc.assert(
    fc.property(world, ({ all, ...stated }) => {
      const telemetry = { ...emptyTelemetry(), ...stated };
      for (const { values, ...name } of all)
        for (const [time, one] of values.entries())
          if (one !== undefined)
            telemetry.series.add(name, { time, value: one, isBaseline: false, file: 'm', line: 1 });
      for (const { strength, subject, causedBy, text, isWeighed } of analyse(telemetry).evidence) {
        weighed += Number(isWeighed ?? false);
        expect(strength >= 0 && strength <= 1, `${strength}: ${text}`).toBe(true);
        expect(causedBy).not.toBe(subject);
        expect(text).not.toMatch(/NaN|Infinity|undefined/);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(weighed).toBeGreaterThan(100);
});
