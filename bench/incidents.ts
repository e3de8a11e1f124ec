// Scores incident-agent, with no model, on a folder of cases and their labels.csv: `case`, `service`, and either
// `fault` or the alert that is given as the prompt, `alert_metric` and `alert_service`.
import { join } from 'node:path';
import type { PanelOutput } from '../src/core/findings.ts';
import { groupBy } from '../src/bundled/incident/collections.ts';
import { openTable } from '../src/system/table.ts';
import { runIncidentAgent } from './support/incident.ts';
import { median } from './support/measure.ts';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npm run bench -- incidents <folder with labels.csv>');
  process.exit(2);
}

/** Among distinct subjects, in the order given: a tie is not counted in our favour. 0 when it is not listed. */
function rankOf(service: string, { findings }: PanelOutput): number {
  return [...new Set(findings.map(({ subject }) => subject))].indexOf(service) + 1;
}

const labels = await openTable(join(folder, 'labels.csv'), {
  isHeader: (columns) => columns.includes('case'),
});
const results: { fault: string; rank: number; ms: number; cpuMs: number }[] = [];
for await (const rows of labels.rows) {
  for (const { cells } of rows) {
    const cell = (column: string): string => cells[labels.columns.indexOf(column)] ?? '';
    const [name, service, symptom] = [cell('case'), cell('service'), cell('alert_metric')];
    const fault = cell('fault') || symptom;
    const alert = symptom && `Alert: ${symptom} of ${cell('alert_service')}`;
    const { output, ms, cpuMs } = await runIncidentAgent(join(folder, name), alert);
    const [rank, best] = [rankOf(service, output), output.findings[0]];
    results.push({ fault, rank, ms, cpuMs });
    const first = best ? `${best.subject} ${best.confidence.toFixed(2)}` : 'nothing';
    console.log(
      `${name}  ${fault.padEnd(16)} rank ${rank || '-'}  ${(ms / 1000).toFixed(2)} s  first: ${first}`,
    );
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
for (const [name, key] of [
  ['Elapsed', 'ms'],
  ['CPU', 'cpuMs'],
] as const) {
  const seconds = results.map((result) => result[key] / 1000);
  console.log(
    `${name}, whole process: median ${median(seconds).toFixed(2)} s, most ${Math.max(...seconds).toFixed(2)} s`,
  );
}
