import type { Table } from '../../../system/table.ts';
import { wordsOf } from '../words.ts';
import { listAt, textOf } from './json.ts';
import type { Reading } from './reading.ts';

/** What people and tools call the two ends of a call. */
const ENDS = [
  ['caller', 'callee'],
  ['parent', 'child'],
  ['client', 'server'],
  ['source', 'target'],
  ['source', 'destination'],
  ['from', 'to'],
  ['src', 'dst'],
  ['service', 'dependson'],
  ['service', 'dependency'],
] as const;

function endsIn(columns: string[]): number[] | undefined {
  const names = columns.map((column) =>
    wordsOf(column)
      .join('')
      .replace(/(?<=.)(service)?(name)?$/, ''),
  );
  return ENDS.map((pair) => pair.map((end) => names.indexOf(end))).find((pair) => !pair.includes(-1));
}

export function isDependencyHeader(columns: string[]): boolean {
  return endsIn(columns) !== undefined;
}

export async function readDependencyTable(reading: Reading, table: Table): Promise<void> {
  const [caller = 0, callee = 1] = endsIn(table.columns) ?? [];
  for await (const rows of table.rows) {
    reading.signal.throwIfAborted();
    for (const { line, cells } of rows)
      for (const to of (cells[callee] ?? '').split(/[,;]/)) addCall(reading, cells[caller] ?? '', to, line);
  }
}

/** Reads the answer of Jaeger's `/api/dependencies`, and says whether the document was one. */
export function readDependencyDocument(reading: Reading, document: unknown): boolean {
  const links = listAt(document, 'data').filter((link) => 'parent' in link && 'child' in link);
  for (const { parent, child } of links) addCall(reading, textOf(parent), textOf(child), 1);
  return links.length > 0;
}

function addCall({ telemetry, skipped }: Reading, from: string, to: string, line: number): void {
  if (!from.trim() || !to.trim()) return skipped.add('call', 'without a caller or a callee', line);
  const [caller, callee] = [telemetry.services.named(from), telemetry.services.named(to)];
  if (caller !== callee) telemetry.calls.push({ caller, callee });
}
