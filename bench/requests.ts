// Finding and choosing tools. The folder holds catalog.json, a list of { name, description }, and
// requests.jsonl, with a { request, tools } on each line.
import { dirname } from 'node:path';
import type { Embed } from '../src/core/model.ts';
import { searchTools } from '../src/tools/search/search.ts';
import { planAdditions } from '../src/tools/sources/add.ts';
import { toolsOfList } from '../src/tools/sources/list.ts';
import {
  mean,
  printResults,
  readArguments,
  readData,
  readRows,
  share,
  withWorkbench,
} from './support/generating.ts';

const args = readArguments('requests <folder>');
const rows = readRows<{ request: string; tools: string[] }>(args.path, 'requests.jsonl');
const folder = args.path.endsWith('.jsonl') ? dirname(args.path) : args.path;
const catalog = toolsOfList(JSON.parse(readData(folder, 'catalog.json')) as unknown[], 'catalog.json');
// The library as `muster tools add` makes it, which shortens a name that is too long for a provider.
const library = Object.fromEntries(planAdditions(catalog, [], 'tool_library.yaml').entries);

function catalogName(name: string): unknown {
  return library[name]?.metadata?.original_name ?? name;
}

function countShared(found: string[], wanted: string[]): number {
  return wanted.filter((name) => found.map(catalogName).includes(name)).length;
}

async function meanRecall(find: (request: string) => Promise<string[]>): Promise<string> {
  const recalls: number[] = [];
  for (const { request, tools } of rows) recalls.push(countShared(await find(request), tools) / tools.length);
  return mean(recalls).toFixed(3);
}

await withWorkbench(args, library, async (bench) => {
  const { app } = bench;
  const tools = app.tools.all();
  const embed = await app.models.embedder('fetch');
  const search = (using?: Embed) => (text: string, limit: number) =>
    searchTools(app.workspace, tools, text, { limit, embed: using });
  const topTen = (using?: Embed): Promise<string> =>
    meanRecall(async (request) => (await search(using)(request, 10)).map(({ tool }) => tool.name));

  const valid: boolean[] = [];
  const asked: boolean[] = [];
  const scores: number[] = [];
  for (const { request, tools: wanted } of rows) {
    const result = await bench.attempt(request);
    asked.push(result.asked);
    if (!result.asked) valid.push(result.plan !== undefined);
    // A tool that Plastes made up counts against it, and so does a question.
    const chosen = result.created?.tools.map(({ name }) => name) ?? [];
    const score = (2 * countShared(chosen, wanted)) / (chosen.length + wanted.length);
    scores.push(score);
    const got = result.error ?? (result.asked ? 'a question' : chosen.join(', '));
    if (args.verbose && score < 1)
      console.log(`${request}\n  wanted ${wanted.join(', ')}\n  got    ${got}\n`);
  }

  printResults({
    'Written agents that validate': share(valid),
    'Requests asked about': share(asked),
    'Recall@10 of the search, by words': await topTen(),
    'Recall@10 of the search, fused': embed ? await topTen(embed) : 'no embedder',
    'F1 of the chosen tools, mean over requests': mean(scores).toFixed(3),
  });
});
