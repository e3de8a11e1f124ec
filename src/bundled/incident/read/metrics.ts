import { MusterError } from '../../../core/errors.ts';
import type { Row, Table } from '../../../system/table.ts';
import { shareOf } from '../collections.ts';
import { columnsOf, fieldOf, rowReader, serviceOf } from './fields.ts';
import { decimalMarkOf, isBlank, parseNumber, type DecimalMark } from './numbers.ts';
import type { Reading } from './reading.ts';
import { fileMetric, seriesNamer } from './series-names.ts';

const IDENTITY_FIELDS = new Set(['time', 'service', 'instance', 'source', 'metric']);
const MAX_NAME_LENGTH = 1000;
const ROW_NUMBER = /^(|id|index|row|unnamed: \d+)$/i;

/** What each column of a table is for, by its index. */
interface Layout {
  values: number[];
  labels: number[];
  /** In a long table, the column with each row's metric. */
  name: number | undefined;
  mark: DecimalMark;
}

/** Reads a wide table (a column for each metric) or a long one (a row for each value). */
export async function readMetricTable(reading: Reading, table: Table, sample: Row[]): Promise<void> {
  const { source, telemetry, clock, skipped } = reading;
  const { columns } = table;
  const [timeIn, fieldsIn] = [timeReader(columns), rowReader(columns)];
  const timed = sample.filter(({ cells }) => clock.read(timeIn(cells)) !== undefined);
  const { values, labels, name, mark } = layoutOf(reading, table, timed);
  if (timed.length === 0 || values.length === 0) throw noMetrics(sample, timeIn, timed.length > 0);

  const serviceIn = (cells: string[]): string | undefined => serviceOf(fieldsIn(cells), telemetry.services);
  const namesServices = timed.some(({ cells }) => serviceIn(cells));
  const headings = columns.map((column) => (fieldOf(column) === 'value' ? fileMetric(reading) : column));
  const metricIn = (cells: string[], index: number): string =>
    ((name === undefined ? headings[index] : cells[name]) ?? '').slice(0, MAX_NAME_LENGTH);
  const metrics = new Set(timed.flatMap(({ cells }) => values.map((index) => metricIn(cells, index))));
  const nameOf = seriesNamer(reading, namesServices ? [] : [...metrics]);

  function addRow({ line, cells }: Row): void {
    const [time, service] = [clock.read(timeIn(cells)), serviceIn(cells)];
    if (time === undefined) return skipped.add('row', 'without a readable time', line, timeIn(cells));
    if (cells.slice(columns.length).some(Boolean))
      return skipped.add('row', 'with more cells than the header', line);
    if (namesServices && !service) return skipped.add('row', 'without a service', line);
    const rowLabels = labels.map((index) => `${columns[index]}=${cells[index]}`).join(' ');
    for (const index of values) {
      const [cell = '', metric] = [cells[index], metricIn(cells, index)];
      const value = parseNumber(cell, mark);
      if (value !== undefined) {
        const series = service ? { service, metric, labels: rowLabels } : nameOf(metric, rowLabels);
        telemetry.series.add(series, { time, value, isBaseline: source.isBaseline, file: source.name, line });
      } else if (!isBlank(cell)) skipped.add('cell', 'without a readable number', line, cell);
    }
  }

  for await (const rows of table.rows) {
    reading.signal.throwIfAborted();
    for (const row of rows) addRow(row);
  }
}

function layoutOf(reading: Reading, table: Table, rows: Row[]): Layout {
  const { columns } = table;
  const at = columnsOf(columns);
  const name = at.value === undefined ? undefined : (at.metric ?? at.operation);
  const cellsOf = (index: number): string[] => rows.map(({ cells }) => cells[index] ?? '');
  const others = columns.flatMap((column, index) =>
    index === name || IDENTITY_FIELDS.has(fieldOf(column) ?? '') || ROW_NUMBER.test(column) ? [] : [index],
  );
  const isText = (cell: string): boolean =>
    !isBlank(cell) && (parseNumber(cell, '.') ?? parseNumber(cell, ',')) === undefined;
  // A status code is a number, but it names a series.
  const isValue = (index: number): boolean =>
    name === undefined
      ? fieldOf(columns[index] ?? '') !== 'status' && shareOf(cellsOf(index), isText) < 0.5
      : index === at.value;
  const values = others.filter(isValue);
  const [valueSet, timeIn] = [new Set(values), timeReader(columns)];
  const texts = others.filter((index) => !valueSet.has(index));
  // A text that differs in most rows is a comment, and would make a series of each row.
  const labels = texts.filter((index) => tellsApart(rows, timeIn, index));
  for (const index of texts.filter((other) => !labels.includes(other))) {
    reading.telemetry.notes.add(
      `${reading.source.name}: the column ${columns[index]} was not read as numbers.`,
    );
  }
  const instance = at.instance ?? at.source;
  if (instance !== undefined) labels.unshift(instance);
  return { values, labels, name, mark: markOf(reading, table, values.flatMap(cellsOf)) };
}

/** The time may be in two columns, a date and a clock. */
function timeReader(columns: string[]): (cells: string[]) => string {
  const time = columnsOf(columns).time ?? 0;
  const date = columns.findIndex((name, index) => index !== time && /^date$/i.test(name));
  return (cells) => {
    const cell = cells[time] ?? '';
    return date >= 0 && /^\d\d?:/.test(cell) ? `${cells[date]} ${cell}` : cell;
  };
}

/** Whether a column has several values at one time, each of which comes back at other times. */
function tellsApart(rows: Row[], timeIn: (cells: string[]) => string, index: number): boolean {
  const distinct = (key: (cells: string[]) => string): number =>
    new Set(rows.map(({ cells }) => key(cells))).size;
  const [times, values] = [distinct(timeIn), distinct((cells) => cells[index] ?? '')];
  return values <= rows.length / 2 && (times < rows.length || values === 1);
}

function markOf({ source, telemetry }: Reading, { delimiter }: Table, cells: string[]): DecimalMark {
  const proven = decimalMarkOf(cells);
  if (proven) return proven;
  const mark = delimiter === ';' && cells.some((cell) => cell.includes(',')) ? ',' : '.';
  const unclear = cells.find((cell) => (delimiter === ';' ? /\d[.,]\d/ : /\d,\d/).test(cell));
  if (unclear) telemetry.notes.add(`${source.name}: "${unclear}" was read as ${parseNumber(unclear, mark)}.`);
  return mark;
}

function noMetrics(sample: Row[], timeIn: (cells: string[]) => string, hasTimes: boolean): MusterError {
  const [first] = sample;
  const badTime =
    first && `"${timeIn(first.cells)}" on line ${first.line} is not a time. Use ISO 8601 or Unix time.`;
  return new MusterError(
    'invalid_file',
    hasTimes ? 'no column holds numbers.' : (badTime ?? 'it has no rows.'),
  );
}
