import { suggest } from '../../core/suggest.ts';
import type { Rows } from './database.ts';

/** As SQLite and PostgreSQL word it. The name may have its table in front. */
const UNKNOWN_COLUMN =
  /(?:no such column|ambiguous column name): (\S*[^\s.])|column (?:reference )?"?([^\s"]+)"? (?:does not exist|is ambiguous)/;
const MAX_TABLES = 8;

const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export function columnAtFault(message: string): string | undefined {
  return UNKNOWN_COLUMN.exec(message)?.slice(1).find(Boolean);
}

/** Told only that a column is unknown, a small model sends the same query again. */
export function whereColumnIs(written: string, schema: Rows['rows']): string {
  const [column = '', qualifier = ''] = written.split('.').reverse();
  const all = schema.flatMap(([table, columns]) =>
    (columns ?? '')
      .split(', ')
      .map((one) => ({ table: table ?? '', name: one.split(' ')[0]?.replaceAll('"', '') ?? '' })),
  );
  const meant = all.some(({ name }) => isSame(name, column))
    ? column
    : suggest(
        column,
        all.map(({ name }) => name),
      );
  const places = all.filter(({ name }) => isSame(name, meant ?? '')).slice(0, MAX_TABLES);
  if (places.length === 0)
    return `No table has a column ${column}. Write another query, with the columns that are listed.`;
  if (meant === column && places.some(({ table }) => isSame(table, qualifier)))
    return `That part of the query does not read from ${qualifier}. Write a simpler query that has JOIN ${qualifier}.`;
  return `Write ${places.map(({ table, name }) => `${table}.${name}`).join(' or ')} in its place, and have that table in FROM or JOIN.`;
}
