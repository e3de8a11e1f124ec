// Scores incident-agent, with no model, on a folder of cases and their labels.csv (case, service, fault).
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PanelOutput } from '../src/core/findings.ts';
import { isSecretName } from '../src/core/secrets.ts';
import { groupBy } from '../src/incident/collections.ts';
import { openTable } from '../src/system/table.ts';
import { startCli } from '../test/support/cli.ts';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npm run bench -- incidents <folder with labels.csv>');
  process.exit(2);
}

const home = mkdtempSync(join(tmpdir(), 'muster-bench-'));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
// A provider's key would bring the model members in.
const keys = Object.keys(process.env)
  .filter(isSecretName)
  .map((name) => [name, undefined]);
const env = { ...Object.fromEntries(keys), MUSTER_HOME: home, MUSTER_MODEL: undefined };

async function runCase(path: string): Promise<{ output: PanelOutput; seconds: number }> {
  const started = performance.now();
  const result = await startCli(['run', 'incident-agent', '-f', path, '--json'], { env });
  if (result.code !== 0) throw new Error(`${path} failed: ${result.stdout}${result.stderr}`);
  return { output: result.json.output, seconds: (performance.now() - started) / 1000 };
}

/** Among distinct subjects, in the order given: a tie is not counted in our favour. 0 when it is not listed. */
function rankOf(service: string, { findings }: PanelOutput): number {
  return [...new Set(findings.map(({ subject }) => subject))].indexOf(service) + 1;
}

const labels = await openTable(join(folder, 'labels.csv'), {
  isHeader: (columns) => columns.includes('case'),
});
const results: { fault: string; rank: number; seconds: number }[] = [];
for await (const rows of labels.rows) {
  for (const { cells } of rows) {
    const [name = '', service = '', fault = ''] = ['case', 'service', 'fault'].map(
      (column) => cells[labels.columns.indexOf(column)],
    );
    const { output, seconds } = await runCase(join(folder, name));
    const [rank, best] = [rankOf(service, output), output.findings[0]];
    results.push({ fault, rank, seconds });
    const first = best ? `${best.subject} ${best.confidence.toFixed(2)}` : 'nothing';
    console.log(`${name}  ${fault.padEnd(16)} rank ${rank || '-'}  ${seconds.toFixed(2)} s  first: ${first}`);
  }
}

const top = (cases: typeof results, limit: number): string => {
  const hits = cases.filter(({ rank }) => rank >= 1 && rank <= limit).length;
  return `${hits}/${cases.length} (${((100 * hits) / cases.length).toFixed(1)}%)`;
};
const groups = [...groupBy(results, ({ fault }) => fault), ['all', results] as const];
console.table(
  Object.fromEntries(
    groups.map(([fault, cases]) => [fault, { 'top-1': top(cases, 1), 'top-3': top(cases, 3) }]),
  ),
);
const times = results.map(({ seconds }) => seconds).sort((a, b) => a - b);
console.log(
  `Whole process, a case: median ${times[times.length >> 1]?.toFixed(2)} s, slowest ${times.at(-1)?.toFixed(2)} s`,
);
