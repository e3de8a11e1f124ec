// Whether Plastes asks about vague tasks and builds clear ones. Each line of the file is { task, vague }.
import { mean, printResults, readArguments, readRows, share, withWorkbench } from './support/generating.ts';

const args = readArguments('clarity <tasks.jsonl, or its folder>');
const vagueAsked: boolean[] = [];
const clearBuilt: boolean[] = [];

await withWorkbench(args, {}, async (bench) => {
  for (const { task, vague } of readRows<{ task: string; vague: boolean }>(args.path, 'tasks.jsonl')) {
    const { asked, plan, error } = await bench.attempt(`An agent for this task: ${task}`);
    const isRight = vague ? asked : plan !== undefined;
    (vague ? vagueAsked : clearBuilt).push(isRight);
    if (args.verbose && !isRight) console.log(`${error ?? (asked ? 'asked' : 'built')}: ${task}`);
  }
});

const balanced = mean([vagueAsked, clearBuilt].map((results) => mean(results.map(Number))));
printResults({
  'Vague tasks asked about': share(vagueAsked),
  'Clear tasks built': share(clearBuilt),
  'Balanced accuracy': `${(100 * balanced).toFixed(1)}%`,
});
