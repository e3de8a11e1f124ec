// How well `tools search` finds the tools of a request, and how long it takes in a large library.
import { table } from '../src/cli/columns.ts';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { usingApp } from '../src/app/app.ts';
import type { Embed } from '../src/core/model.ts';
import type { Workspace } from '../src/core/workspace.ts';
import { openWorkspace } from '../src/system/workspace.ts';
import { libraryTool } from '../src/tools/library/tool-index.ts';
import { searchTools } from '../src/tools/search/search.ts';
import { startCli } from '../test/support/cli.ts';
import { readArguments, readData, readRows } from './support/generating.ts';

const LIBRARY_SIZE = 5000;
const ROUNDS = 9;

const { path, verbose } = readArguments('tool-search <folder with catalog.json and requests.jsonl>');
const catalogue = JSON.parse(readData(path, 'catalog.json')) as { name: string; description: string }[];
const requests = readRows<{ request: string; tools: string[] }>(path, 'requests.jsonl');

/** The mean, over the requests, of the share of each one's tools that are among the first 5 and the first 10. */
async function recall(workspace: Workspace, embed?: Embed): Promise<string[]> {
  const tools = catalogue.map(({ name, description }) => libraryTool(name, { description }, ''));
  const sums = { 5: 0, 10: 0 };
  for (const { request, tools: wanted } of requests) {
    const found = (await searchTools(workspace, tools, request, { limit: 10, embed })).map(
      ({ tool }) => tool.name,
    );
    for (const depth of [5, 10] as const) {
      sums[depth] += wanted.filter((name) => found.slice(0, depth).includes(name)).length / wanted.length;
    }
    const missed = wanted.filter((name) => !found.includes(name));
    if (verbose && missed.length > 0)
      console.error(`${embed ? 'fused' : 'words'}: ${request}\n  ${missed.join('\n  ')}`);
  }
  return Object.values(sums).map((sum) => (sum / requests.length).toFixed(3));
}

/** The catalogue's tools over and over, each with parameters and a request as a real entry has. */
function largeLibrary(): string {
  const tools = Array.from({ length: LIBRARY_SIZE }, (_, index) => {
    const { name, description } = catalogue[index % catalogue.length]!;
    const parameters = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
    return [
      `${name.slice(0, 56)}_${index}`,
      { description, parameters, http: { url: `https://example.com/${index}/{id}` } },
    ];
  });
  return stringify({ tools: Object.fromEntries(tools) });
}

async function speed(root: string): Promise<string[][]> {
  const [small, large] = [join(root, 'small'), join(root, 'large')];
  for (const folder of [small, large]) mkdirSync(folder);
  writeFileSync(join(small, 'agent.yaml'), 'name: plain\ninstruction: Answer briefly.\n');
  writeFileSync(join(large, 'tool_library.yaml'), largeLibrary());

  const time = async (args: string[], cwd: string): Promise<number> => {
    const start = performance.now();
    const { code, stderr } = await startCli(args, { cwd, env: { MUSTER_HOME: join(root, 'home') } });
    if (code !== 0) throw new Error(`muster ${args.join(' ')} failed: ${stderr}`);
    return performance.now() - start;
  };
  const search = (round: number): Promise<number> =>
    time(['tools', 'search', requests[round % requests.length]!.request, '--words-only'], large);

  const first = await search(0);
  const [validations, searches]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    validations.push(await time(['validate', './agent.yaml'], small));
    searches.push(await search(round));
  }
  const median = (times: number[]): number => times.toSorted((a, b) => a - b)[Math.floor(ROUNDS / 2)]!;
  const row = (label: string, ms: number): string[] => [
    label,
    `${ms.toFixed(0)} ms`,
    (ms / median(validations)).toFixed(2),
  ];
  return [
    ['Whole process', 'Time', 'Ratio'],
    row(`validate, one file (median of ${ROUNDS})`, median(validations)),
    row(`search by words, ${LIBRARY_SIZE} tools (median of ${ROUNDS})`, median(searches)),
    row('the first search after an edit by hand', first),
  ];
}

await usingApp(openWorkspace(), {}, async ({ workspace, models }) => {
  const embed = await models.embedder('fetch');
  const rows = [
    [`${requests.length} requests, ${catalogue.length} tools`, 'Recall@5', 'Recall@10'],
    ['By words', ...(await recall(workspace))],
    ['Fused with embeddings', ...(embed ? await recall(workspace, embed) : ['not run: no embedder'])],
  ];
  console.log(`${table(rows)}\n`);
});

const root = mkdtempSync(join(tmpdir(), 'muster-bench-'));
try {
  console.log(table(await speed(root)));
} finally {
  rmSync(root, { recursive: true, force: true });
}
