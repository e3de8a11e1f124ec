import { clip } from '../core/text.ts';
import stringWidth from 'string-width';

/** Pads to a width on the screen, where a CJK character or an emoji takes two cells. */
export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

function fitted(line: string, width: number): string {
  if (width === Infinity) return line;
  let length = width;
  while (length > 1 && stringWidth(clip(line, length)) > width) length--;
  return clip(line, length);
}

/** Lines up rows of plain text. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, stringWidth(cell))));
  return rows
    .map((row) =>
      row
        .map((cell, index) => padded(cell, widths[index] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** A table whose rows are cut to fit a terminal, except those that must be read whole. */
export function listing(rows: string[][], isWhole: (row: number) => boolean = () => false): string {
  const lines = table(rows).split('\n');
  const width = (process.stdout.isTTY && process.stdout.columns) || Infinity;
  return lines.map((line, row) => (isWhole(row) ? line : fitted(line, width))).join('\n');
}
