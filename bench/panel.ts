// What a panel costs: members side by side, a large fan-out against bare `fetch`, and the aggregator's growth.
import { table } from '../src/cli/columns.ts';
import { stemmer } from 'stemmer';
import { join } from 'node:path';
import { aggregate, type Contribution } from '../src/engine/panel/aggregator.ts';
import { CLI } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { inTurns, measureNode, median, scratchFolder, type Cost } from './support/measure.ts';

const ROUNDS = 5;
const FINDING = {
  label: 'A fault',
  description: 'Why.',
  confidence: 0.6,
  severity: 'low',
  signals: ['sig_001'],
};

const FETCH_SCRIPT = `
const ask = async () => {
  const response = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'scripted', messages: [{ role: 'user', content: 'A text.' }] }),
  });
  return JSON.parse((await response.json()).choices[0].message.content);
};
console.log((await Promise.all(Array.from({ length: 1000 }, ask))).length);`;

function panelOf(size: number): string {
  const members = Array.from(
    { length: size },
    (_, index) => `  - { name: m${index}, agent: ./member.yaml }\n`,
  );
  return `kind: panel\nname: panel\nquorum: ${size}\nconcurrency: ${size}\nmembers:\n${members.join('')}`;
}

const cwd = scratchFolder({
  'member.yaml': 'name: member\ninstruction: Find faults.',
  'fetch.mjs': FETCH_SCRIPT,
  ...Object.fromEntries([1, 8, 1000].map((size) => [`${size}.yaml`, panelOf(size)])),
});
let delayMs = 0;
const model = await startScriptedModel(() => ({ json: { findings: [FINDING] }, delayMs }), {
  keepRequests: false,
});
const env = { ...model.env, MUSTER_HOME: join(cwd, 'home') };
const panel = (size: number) => (): Promise<Cost> =>
  measureNode([CLI, 'run', `${size}.yaml`, 'A text.', '--json'], { cwd, env });

delayMs = 1000;
const few = await inTurns(ROUNDS, { one: panel(1), eight: panel(8) });
delayMs = 200;
const many = await inTurns(ROUNDS, {
  fetch: () => measureNode(['fetch.mjs'], { cwd, env }),
  muster: panel(1000),
});
await model.close();

/** About a third repeat an earlier finding, and all share common words and a few subjects. */
function contributions(count: number): Contribution[] {
  return Array.from({ length: count }, (_, index) => {
    const topic = (index * 7919) % Math.floor(count * 0.7);
    const finding = {
      ...FINDING,
      severity: 'low' as const,
      label: `slow call in part${topic} step${topic % 97}`,
    };
    const varied = {
      confidence: (index % 89) / 100,
      subject: `service${topic % 40}`,
      signals: [`sig_${topic}`],
    };
    return { agent: `m${index % 50}`, finding: { ...finding, ...varied } };
  });
}

function timeToAggregate(all: Contribution[]): number {
  const startedAt = performance.now();
  aggregate(all, stemmer);
  return performance.now() - startedAt;
}

const sets = [contributions(1000), contributions(10_000)];
const times = Array.from({ length: 21 }, () => sets.map(timeToAggregate));
const [small = 0, large = 0] = sets.map((_, index) => median(times.map((round) => round[index] ?? 0)));

const row = (what: string, ours: number, base: number, target: number): string[] => [
  what,
  `${ours.toFixed(0)} ms / ${base.toFixed(0)} ms`,
  `${(ours / base).toFixed(2)}x`,
  `target ${target}x`,
];
console.log(
  table([
    row('8 members / 1 member, on a 1 s model', few.eight.ms, few.one.ms, 1.1),
    row('1,000 members / a fetch script, on a 200 ms model', many.muster.ms, many.fetch.ms, 1.5),
    [
      '  peak memory',
      `${many.muster.peakMiB.toFixed(0)} MiB / ${many.fetch.peakMiB.toFixed(0)} MiB`,
      '',
      'target 250 MiB',
    ],
    row('aggregating 10,000 / 1,000 findings', large, small, 15),
  ]),
);
