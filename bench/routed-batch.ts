// A batch that is routed by `about`, against a script that only embeds its rows with the same file and threads.
//
//   npm run bench -- routed-batch [--rows N] [--threads N]
//
// Each is a whole process. The batch also scores the routes, records each run, has a scripted model answer for the
// chosen sub-agent, and writes the output. That model's server takes its processor time from the same cores.
import { table } from '../src/cli/columns.ts';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { createReporter } from '../src/cli/reporter.ts';
import { prepareModel } from '../src/models/local/fetch/model-file.ts';
import { EMBEDDER } from '../src/models/local/known-models.ts';
import { runtimeFolder } from '../src/models/local/runtime/install.ts';
import { packageRoot } from '../src/system/package.ts';
import { openWorkspace } from '../src/system/workspace.ts';
import { CLI } from '../test/support/cli.ts';
import { startScriptedModel } from '../test/support/scripted-model.ts';
import { readRows } from './support/generating.ts';
import { inTurns, measureNode, scratchFolder } from './support/measure.ts';

interface Router {
  routes: { about: string[]; messages: string[] }[];
}

const { values } = parseArgs({
  options: {
    rows: { type: 'string', default: '2000' },
    threads: { type: 'string', default: String(availableParallelism()) },
  },
});
const count = Number(values.rows);
const workspace = openWorkspace({ reporter: createReporter() });
const file = await prepareModel(workspace, EMBEDDER, new AbortController().signal);
const library = pathToFileURL(join(runtimeFolder(workspace), 'node_modules/node-llama-cpp/dist/index.js'));

const routers = readRows<Router>(join(packageRoot(), 'bench', 'data'), 'topics.jsonl');
const messages = routers.flatMap(({ routes }) => routes.flatMap((route) => route.messages));
const rowsOf = (sentences: number): string[] =>
  Array.from({ length: count }, (_, row) =>
    Array.from({ length: sentences }, (_, next) => messages[(row + next) % messages.length]).join(' '),
  ).map((text, row) => `${text} (${row})`);

const desks = routers.slice(0, 2).flatMap(({ routes }) => routes);
const router = {
  name: 'router',
  instruction: 'Route each message.',
  sub_agents: desks.map(({ about }, index) => ({
    name: `desk-${index}`,
    agent: `./desk-${index}.json`,
    when: { about },
  })),
};
const EMBED_ALONE = `
import { readFileSync } from 'node:fs';
import { getLlama } from ${JSON.stringify(library)};
const llama = await getLlama({ gpu: false, build: 'never', logLevel: 'error', maxThreads: ${values.threads} });
const model = await llama.loadModel({ modelPath: ${JSON.stringify(file)} });
const context = await model.createEmbeddingContext({ contextSize: 512, batchSize: 512, threads: ${values.threads} });
for (const line of readFileSync('rows.jsonl', 'utf8').split('\\n')) await context.getEmbeddingFor(JSON.parse(line).input);
await llama.dispose();`;

const model = await startScriptedModel(() => 'Noted.', { keepRequests: false });
const env = { ...model.env, MUSTER_HOME: workspace.home, MUSTER_THREADS: values.threads };
const lines = [['Rows of', 'Embedded alone', 'Routed in a batch', 'Ratio']];
for (const [name, sentences] of Object.entries({ 'one sentence': 1, 'five sentences': 5 })) {
  const cwd = scratchFolder({
    'router.json': JSON.stringify(router),
    'alone.mjs': EMBED_ALONE,
    'rows.jsonl': rowsOf(sentences)
      .map((input) => JSON.stringify({ input }))
      .join('\n'),
    ...Object.fromEntries(
      desks.map((_, index) => [
        `desk-${index}.json`,
        JSON.stringify({ name: `desk-${index}`, instruction: 'Answer.' }),
      ]),
    ),
  });
  const { alone, batch } = await inTurns(3, {
    alone: () => measureNode(['alone.mjs'], { cwd }),
    batch: () =>
      measureNode([CLI, 'batch', './router.json', 'rows.jsonl', '--out', 'out.jsonl', '--restart'], {
        cwd,
        env,
      }),
  });
  const rates = [alone, batch].map(({ ms }) => `${((count / ms) * 1000).toFixed(0)} rows/s`);
  lines.push([name, ...rates, (alone.ms / batch.ms).toFixed(2)]);
}
await model.close();
console.log(table(lines));
