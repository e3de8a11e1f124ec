// The whole CLI beside a bare `fetch` script and four frameworks, on one scripted server, in turns.
// Usage: npm run bench -- peers [--scenarios a,b] [--contenders a,b] [--rounds N]
import { table } from '../src/cli/columns.ts';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { CONTENDERS, FRAMEWORKS, installFrameworks, openArena } from './peers/arena.ts';
import { inTurns, measureNode, type Cost } from './support/measure.ts';

type Costs = Record<string, Cost>;
type Key = keyof Cost;

const STEPS = 200;

const SCENARIOS = {
  start: { title: 'Start-up', rounds: 15, measure: startUp },
  call: { title: 'One run with one tool call', rounds: 5, measure: oneCall },
  steps: { title: `A step, over ${STEPS} steps`, rounds: 3, measure: eachStep },
  fanout: { title: '1,000 agents at once, with one tool call each', rounds: 1, measure: fanOut },
  scale: { title: '10,000 agents against 1,000, with 1,000 at once', rounds: 1, measure: scale },
};

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function choose<Name extends string>(given: string | undefined, known: readonly Name[]): Name[] {
  const names = given?.split(',') ?? known;
  const unknown = names.find((name) => !known.includes(name as Name));
  return unknown === undefined
    ? (names as Name[])
    : refuse(`"${unknown}" is not one of ${known.join(', ')}.`);
}

const { values: flags } = parseArgs({
  options: { scenarios: { type: 'string' }, contenders: { type: 'string' }, rounds: { type: 'string' } },
});
if (!/^[1-9]\d*$/.test(flags.rounds ?? '1')) refuse('--rounds takes a whole number, 1 or more.');
const scenarios = choose(flags.scenarios, Object.keys(SCENARIOS) as (keyof typeof SCENARIOS)[]);
// Every target is about these two.
const contenders = [...new Set(['fetch', 'muster', ...choose(flags.contenders, CONTENDERS)])];
const frameworks = contenders.filter((name) => name in FRAMEWORKS);

function show(costs: Costs, digits = 0): void {
  const [base] = Object.values(costs);
  const cells = (cost: Cost, key: Key, unit: string): string[] => [
    `${cost[key].toFixed(key === 'peakMiB' ? 0 : digits)} ${unit}`,
    `${(cost[key] / base[key]).toFixed(2)}x`,
  ];
  const rows = Object.entries(costs).map(([name, cost]) => [
    name,
    ...cells(cost, 'ms', 'ms'),
    ...cells(cost, 'cpuMs', 'ms'),
    ...cells(cost, 'peakMiB', 'MiB'),
  ]);
  console.log(table([['', 'time', '', 'CPU', '', 'peak memory'], ...rows]));
}

function target(what: string, value: number, limit: number, unit = 'x'): void {
  const figure = value.toFixed(unit === 'x' ? 2 : 0);
  console.log(`${value <= limit ? 'met   ' : 'MISSED'}  ${what}: ${figure}${unit} (at most ${limit}${unit})`);
}

function aheadOfFrameworks(what: string, costs: Costs, key: Key): void {
  const [best] = frameworks.toSorted((a, b) => costs[a][key] - costs[b][key]);
  if (best) target(`${what} against the best framework, ${best}`, costs.muster[key] / costs[best][key], 1);
}

function inTurnsForAll(rounds: number, run: (name: string) => Promise<Cost>): Promise<Costs> {
  return inTurns(rounds, Object.fromEntries(contenders.map((name) => [name, () => run(name)])));
}

async function startUp(rounds: number): Promise<void> {
  const commands = {
    'node -e 0': () => measureNode(['-e', '0'], arena.place),
    '--help': () => arena.command(['--help'], /^Usage: muster/),
    which: () => arena.command(['which', 'default-agent'], /default-agent.agent\.yaml$/m),
  };
  // The first `which` unpacks the agent.
  await inTurns(1, commands);
  const costs = await inTurns(rounds, commands);
  show(costs);
  target('--help above Node', costs['--help'].ms - costs['node -e 0'].ms, 30, ' ms');
  target('which above Node', costs.which.ms - costs['node -e 0'].ms, 80, ' ms');
}

async function oneCall(rounds: number): Promise<void> {
  const costs = await inTurnsForAll(rounds, (name) => arena.run(name, { calls: 1, agents: 1 }));
  show(costs);
  target('time against fetch', costs.muster.ms / costs.fetch.ms, 1);
  aheadOfFrameworks('time', costs, 'ms');
}

/** What a long run costs beyond a short one, so that start-up is no part of it. */
async function eachStep(rounds: number): Promise<void> {
  const costs = await inTurnsForAll(rounds, async (name) => {
    const short = await arena.run(name, { calls: 1, agents: 1 });
    const long = await arena.run(name, { calls: 1 + STEPS, agents: 1 });
    return { ...long, ms: (long.ms - short.ms) / STEPS, cpuMs: (long.cpuMs - short.cpuMs) / STEPS };
  });
  show(costs, 2);
  target('CPU against fetch', costs.muster.cpuMs / costs.fetch.cpuMs, 1);
}

async function fanOut(rounds: number): Promise<void> {
  const costs = await inTurnsForAll(rounds, (name) => arena.run(name, { calls: 1, agents: 1000 }));
  show(costs);
  target('time against fetch', costs.muster.ms / costs.fetch.ms, 1);
  aheadOfFrameworks('memory', costs, 'peakMiB');
}

async function scale(rounds: number): Promise<void> {
  const costs = await inTurns(rounds, {
    'muster, 1,000': () => arena.run('muster', { calls: 1, agents: 1000 }),
    'muster, 10,000': () => arena.run('muster', { calls: 1, agents: 10_000 }),
  });
  show(costs);
  const [few, many] = Object.values(costs);
  target('time', many.ms / few.ms, 12);
  target('CPU', many.cpuMs / few.cpuMs, 12);
}

const versions = installFrameworks(frameworks);
console.log([`Node ${process.version} on ${availableParallelism()} cores`, ...versions].join('\n'));
const arena = await openArena();
try {
  // The first start fills the system's file cache, and Muster's own cache and history.
  for (const name of contenders) await arena.run(name, { calls: 1, agents: 1 });
  for (const name of scenarios) {
    const { title, rounds: usual, measure } = SCENARIOS[name];
    const rounds = Number(flags.rounds ?? usual);
    console.log(`\n${title} (median of ${rounds})`);
    await measure(rounds);
  }
} finally {
  await arena.close();
}
