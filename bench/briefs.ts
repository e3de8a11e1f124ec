// From requests as people type them to agents: the right sub-agents, questions where needed, and messages
// that arrive. The file's format is in bench/data/README.md.
import { oneLine } from '../src/core/text.ts';
import { fold } from '../src/plastes/names.ts';
import { printResults, readArguments, readRows, share, withWorkbench } from './support/generating.ts';

interface Brief {
  request: string;
  asks: boolean;
  sub_agents?: string[];
  cases?: { input: string; to: string }[];
}

function holds(name: string, word: string): boolean {
  return fold(name).includes(fold(word));
}

/** Whether the names and the expected words pair off, one to one. */
function pairsOff(names: string[], [word, ...rest]: string[]): boolean {
  if (word === undefined) return names.length === 0;
  return names.some((name, index) => holds(name, word) && pairsOff(names.toSpliced(index, 1), rest));
}

const args = readArguments('briefs <briefs.jsonl, or its folder>');
const valid: boolean[] = [];
const exact: boolean[] = [];
const asked: boolean[] = [];
const arrived: boolean[] = [];
const silentlyWrong: boolean[] = [];

await withWorkbench(args, {}, async (bench) => {
  for (const { request, asks, sub_agents = [], cases = [] } of readRows<Brief>(args.path, 'briefs.jsonl')) {
    const { created, plan, warned, error, ...attempt } = await bench.attempt(request, { test: true });
    const names = created?.sub_agents.map(({ name }) => name) ?? [];
    const isRight = asks ? attempt.asked : created !== undefined && pairsOff(names, sub_agents);
    (asks ? asked : exact).push(isRight);
    if (!attempt.asked) valid.push(plan !== undefined);
    silentlyWrong.push(created !== undefined && !isRight && !warned);

    const got = error ?? (attempt.asked ? 'a question' : `[${names.join(', ')}]`);
    const misses =
      isRight && !error ? [] : [`wanted ${asks ? 'a question' : `[${sub_agents.join(', ')}]`}, got ${got}`];
    for (const { input, to } of cases) {
      const reached = plan ? await bench.route(plan, input) : [];
      const hasArrived = reached.length === 1 && holds(reached.join(), to);
      arrived.push(hasArrived);
      if (plan && !hasArrived)
        misses.push(`"${oneLine(input)}" belongs with ${to}, and reached [${reached.join(', ')}]`);
    }
    for (const { input, status } of created?.tests ?? []) {
      if (status === 'failed') misses.push(`its own case failed: "${oneLine(input)}"`);
    }
    if (args.verbose && misses.length > 0) console.log(`${[oneLine(request), ...misses].join('\n  ')}\n`);
  }
});

printResults({
  'Written agents that validate': share(valid),
  'Clear requests with exactly the right sub-agents': share(exact),
  'Unclear requests asked about': share(asked),
  'Messages that arrive': share(arrived),
  'Wrong agents with no question or warning': share(silentlyWrong),
});
