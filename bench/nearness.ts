// How well `when: { about }` routes with the real embedder, and what each floor and margin would cost.
//
//   npm run bench -- nearness <data>...
//
// <data> is a folder with domains.json (each route's topics) and messages.csv (text, domain), or a file
// like bench/data/topics.jsonl, whose routers are model-written and model-labelled, and were used in tuning.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { createReporter } from '../src/cli/reporter.ts';
import { EMBEDDER } from '../src/models/local/known-models.ts';
import { createLocalModels } from '../src/models/local/local-models.ts';
import { openWorkspace } from '../src/system/workspace.ts';

interface Router {
  routes: { about: string[]; messages: string[] }[];
  /** Messages that belong to no route. */
  otherwise: string[];
}

interface Outcome {
  belongs: boolean;
  right: boolean;
  best: number;
  margin: number;
}

const FLOORS = [0.1, 0.125, 0.15, 0.175, 0.2, 0.225, 0.25, 0.3];
const MARGINS = [0.02, 0.04, 0.05, 0.06, 0.08, 0.1];

function readRouters(path: string): Router[] {
  if (!statSync(path).isDirectory()) {
    return readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }
  const domains: Record<string, string[]> = JSON.parse(readFileSync(join(path, 'domains.json'), 'utf8'));
  const rows = parse<Record<string, string>>(readFileSync(join(path, 'messages.csv')), {
    columns: true,
    bom: true,
  });
  const routes = Object.entries(domains).map(([name, topics]) => ({
    about: [name, ...topics],
    messages: rows.filter(({ domain }) => domain === name).map(({ text = '' }) => text),
  }));
  return [{ routes, otherwise: [] }];
}

function share(outcomes: Outcome[], holds: (outcome: Outcome) => boolean): string {
  return outcomes.length === 0
    ? '-'
    : `${((100 * outcomes.filter(holds).length) / outcomes.length).toFixed(1)}%`;
}

const paths = process.argv.slice(2);
if (paths.length === 0) {
  console.error('Usage: npm run bench -- nearness <folder or .jsonl file>...');
  process.exit(2);
}
const models = createLocalModels(openWorkspace({ reporter: createReporter() }));
const { signal } = new AbortController();

for (const path of paths) {
  const outcomes: Outcome[] = [];
  const times: number[] = [];
  for (const { routes, otherwise } of readRouters(path)) {
    const topics = routes.map(({ about }) => about);
    for (const [route, messages] of [...routes.map((each) => each.messages), otherwise].entries()) {
      for (const text of messages) {
        const started = performance.now();
        const scores = await models.nearness(text, topics, signal);
        if (!scores) throw new Error('The embedding model could not be had.');
        times.push(performance.now() - started);
        const [best = 0, second = 0] = scores.toSorted((a, b) => b - a);
        outcomes.push({
          belongs: route < routes.length,
          right: scores.indexOf(best) === route,
          best,
          margin: best - second,
        });
      }
    }
  }
  const inside = outcomes.filter(({ belongs }) => belongs);
  const outside = outcomes.filter(({ belongs }) => !belongs);
  const median = times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0;
  console.log(`\n${path}, by ${EMBEDDER.repo}`);
  console.log(
    `Nearest is right for ${share(inside, ({ right }) => right)} of ${inside.length} messages; ${median.toFixed(0)} ms each.`,
  );
  console.table(
    FLOORS.map((floor) => ({
      floor,
      'arrives at its route': share(inside, ({ right, best }) => right && best >= floor),
      'arrives at otherwise': share(outside, ({ best }) => best < floor),
      all: share(outcomes, ({ belongs, right, best }) => (belongs ? right && best >= floor : best < floor)),
    })),
  );
  console.table(
    MARGINS.map((least) => ({
      margin: least,
      settled: share(inside, ({ margin }) => margin >= least),
      'right when settled': share(
        inside.filter(({ margin }) => margin >= least),
        ({ right }) => right,
      ),
    })),
  );
}
await models.close();
