import { MusterError } from '../core/errors.ts';
import { nameOf, readLines, type Lines, type TextSource } from './lines.ts';

const DELIMITERS = [',', '\t', ';', '|'];
const HEAD_LINES = 50;
const MAX_ROW_LENGTH = 16 * 1024 ** 2;
const SEP_LINE = /^"?sep=(.)"?\s*$/i;
const CODE_FENCE = /^```\w*\s*$/;

export interface Row {
  /** Where the row starts in its file. */
  line: number;
  /** Without the spaces around them, unless in quotes. There may be fewer or more than there are columns. */
  cells: string[];
}

export interface Header {
  line: number;
  columns: string[];
  delimiter: string;
}

export interface Table extends Header {
  /** The rows under the header, in batches, without the empty ones. Each loop reads the file afresh. */
  rows: AsyncIterable<Row[]>;
}

export interface TableOptions {
  /** Picks the header from among title rows. When it accepts none, the first row of the usual width is taken. */
  isHeader?: (columns: string[]) => boolean;
}

/**
 * Opens CSV as people save it: what `readLines` reads, with any usual delimiter, a `sep=` line or title rows.
 * The source is read more than once, so bytes must come as a list. An empty file has no columns.
 */
export async function openTable(source: TextSource, options: TableOptions = {}): Promise<Table> {
  const head: string[] = [];
  for await (const { lines } of readLines(source)) {
    head.push(...lines.slice(0, HEAD_LINES - head.length));
    if (head.length === HEAD_LINES) break;
  }
  const header = findHeader(head, options);
  return { ...header, rows: { [Symbol.asyncIterator]: () => readRows(source, header) } };
}

/** Finds the header among a file's first lines. */
export function findHeader(head: string[], { isHeader }: TableOptions = {}): Header {
  const declared = SEP_LINE.exec(head[0] ?? '')?.[1];
  const readings = (declared ? [declared] : DELIMITERS).map((delimiter) =>
    createRowSplitter(delimiter)
      .split({ first: 1, lines: head })
      .filter(({ line }) => !declared || line > 1)
      .map(({ line, cells }): Header => ({ line, columns: cells, delimiter })),
  );
  const earliestThenWidest = (a: Header, b: Header): number =>
    a.line - b.line || b.columns.length - a.columns.length;
  const accepted = readings.flat().filter(({ columns }) => isHeader?.(columns));
  const [header] =
    accepted.length > 0
      ? accepted.sort(earliestThenWidest)
      : likelyHeaders(readings).sort(earliestThenWidest);
  if (!header) return { line: 0, columns: [], delimiter: ',' };
  // With one column there is nothing to separate, so a comma is part of the text.
  if (header.columns.length === 1) return { ...header, delimiter: '\n' };
  return { ...header, columns: header.columns.slice(0, header.columns.findLastIndex(Boolean) + 1) };
}

/** For each delimiter that gives most rows one width, the first row of that width with no gap in it. */
function likelyHeaders(readings: Header[][]): Header[] {
  const headers = readings.flatMap((rows) => {
    const width = rows.map(({ columns }) => columns.length).sort((a, b) => a - b)[rows.length >> 1] ?? 0;
    const usual = rows.filter(({ columns }) => width > 1 && columns.length === width);
    const filled = usual.map(({ columns }) => columns.filter(Boolean).length);
    const header = usual[filled.findIndex((count) => count >= Math.max(...filled) - 1 && count > 1)];
    return header ? [header] : [];
  });
  return headers.length > 0 ? headers : readings.flatMap((rows) => rows.slice(0, 1));
}

async function* readRows(source: TextSource, header: Header): AsyncGenerator<Row[]> {
  const splitter = createRowSplitter(header.delimiter);
  for await (const lines of readLines(source)) {
    yield splitter.split(lines).filter(({ line }) => line > header.line);
    if ((splitter.unclosed()?.length ?? 0) > MAX_ROW_LENGTH) break;
  }
  const line = splitter.unclosed()?.line;
  if (line === undefined) return;
  const file = nameOf(source);
  throw new MusterError('invalid_file', `A quote that opens on line ${line} of ${file} is never closed.`, {
    place: { file, line },
    hint: 'Close it. Inside quotes, write a quote twice.',
  });
}

interface RowSplitter {
  split(batch: Lines): Row[];
  /** The row that is still inside quotes, and how much they hold so far. */
  unclosed(): { line: number; length: number } | undefined;
}

/** csv-parse takes 3.3 times as long on logs and traces, which puts incident-agent past its 2 s for a case. */
function createRowSplitter(delimiter: string): RowSplitter {
  let row: Row = { line: 0, cells: [] };
  let quoted: string | undefined;

  /** Adds a line's cells to the row. `quoted` is left set when the last cell goes on in the next line. */
  function addCells(text: string): void {
    for (let at = 0; at <= text.length;) {
      if (quoted === undefined) {
        while (text[at] === ' ') at++;
        if (text[at] === '"') [quoted, at] = ['', at + 1];
      }
      if (quoted !== undefined) {
        const close = closingQuote(text, at);
        quoted += text.slice(at, close).replaceAll('""', '"');
        if (close === text.length) return void (quoted += '\n');
        at = close + 1;
      }
      const next = text.indexOf(delimiter, at);
      const end = next < 0 ? text.length : next;
      const bare = text.slice(at, end).trimEnd();
      // Text after the closing quote shows that the quotes were part of the cell.
      row.cells.push(quoted === undefined ? bare : bare ? `"${quoted}"${bare}` : quoted);
      [quoted, at] = [undefined, end + 1];
    }
  }

  return {
    unclosed: () => (quoted === undefined ? undefined : { line: row.line, length: quoted.length }),
    split({ first, lines }) {
      const rows: Row[] = [];
      lines.forEach((text, index) => {
        if (quoted === undefined) {
          if (CODE_FENCE.test(text)) return;
          row = { line: first + index, cells: [] };
        }
        addCells(text);
        if (quoted === undefined && row.cells.some(Boolean)) rows.push(row);
      });
      return rows;
    },
  };
}

/** The place of the first quote that is not doubled, or the text's length. */
function closingQuote(text: string, from: number): number {
  let at = text.indexOf('"', from);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at < 0 ? text.length : at;
}
