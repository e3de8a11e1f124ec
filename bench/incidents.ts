// Scores incident-agent, with no model, on folders of cases. Each has a labels.csv with `case`, `service`, and
// either `fault` or the alert to give as the prompt, in `alert_metric` and `alert_service`. The folders' cases
// take turns, so that their times can be compared.
import { basename, join } from 'node:path';
import { groupBy } from '../src/bundled/incident/collections.ts';
import { openTable } from '../src/system/table.ts';
import { rankOf, runIncidentAgent } from './support/incident.ts';
import { median, type Cost } from './support/measure.ts';

const folders = process.argv.slice(2);
if (folders.length === 0) {
  console.error('Usage: npm run bench -- incidents <folder with labels.csv>...');
  process.exit(2);
}

interface Case {
  folder: string;
  name: string;
  service: string;
  fault: string;
  alert: string;
}

type Result = Case & Cost & { rank: number };

async function casesIn(folder: string): Promise<Case[]> {
  const labels = await openTable(join(folder, 'labels.csv'), {
    isHeader: (columns) => columns.includes('case'),
  });
  const cases: Case[] = [];
  for await (const rows of labels.rows) {
    for (const { cells } of rows) {
      const cell = (column: string): string => cells[labels.columns.indexOf(column)] ?? '';
      const symptom = cell('alert_metric');
      const alert = symptom && `Alert: ${symptom} of ${cell('alert_service')}`;
      cases.push({
        folder,
        name: cell('case'),
        service: cell('service'),
        fault: cell('fault') || symptom,
        alert,
      });
    }
  }
  return cases;
}

function top(results: Result[], limit: number): string {
  const hits = results.filter(({ rank }) => rank >= 1 && rank <= limit).length;
  return `${hits}/${results.length} (${((100 * hits) / results.length).toFixed(1)}%)`;
}

const sets = await Promise.all(folders.map(casesIn));
const inTurns = sets.flatMap((cases) => cases.map((one, at) => ({ one, place: at / cases.length })));
const results: Result[] = [];
for (const { one } of inTurns.sort((a, b) => a.place - b.place)) {
  const { output, ...cost } = await runIncidentAgent(join(one.folder, one.name), one.alert);
  const [rank, best] = [rankOf(one.service, output), output.findings[0]];
  results.push({ ...one, ...cost, rank });
  const first = best ? `${best.subject} ${best.confidence.toFixed(2)}` : 'nothing';
  const time = `${(cost.ms / 1000).toFixed(2)} s`;
  console.log(
    `${basename(one.folder)}/${one.name}  ${one.fault.padEnd(16)} rank ${rank || '-'}  ${time}  first: ${first}`,
  );
}

const byFolder = groupBy(results, ({ folder }) => folder);
const [yardstick = []] = byFolder.values();
for (const [folder, own] of byFolder) {
  console.log(`\n${folder}`);
  const groups = [...groupBy(own, ({ fault }) => fault), ['all', own] as const];
  console.table(
    Object.fromEntries(
      groups.map(([fault, some]) => [fault, { 'top-1': top(some, 1), 'top-3': top(some, 3) }]),
    ),
  );
  for (const [name, key] of [
    ['Elapsed', 'ms'],
    ['CPU', 'cpuMs'],
  ] as const) {
    const secondsOf = (some: Result[]): number[] => some.map((result) => result[key] / 1000);
    const [usual, most] = [median(secondsOf(own)), Math.max(...secondsOf(own))];
    const ratio =
      own === yardstick
        ? ''
        : `; ${(usual / median(secondsOf(yardstick))).toFixed(2)} times the first folder's median`;
    console.log(`${name}, whole process: median ${usual.toFixed(2)} s, most ${most.toFixed(2)} s${ratio}`);
  }
}
