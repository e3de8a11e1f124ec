const PLAIN = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const WRITTEN = /^([-+(]?)((?:\d[\d.,' ]*|[.,]\d+)(?:e[-+]?\d+)?)([-)]?) ?([a-zμ%°][a-z/%]{0,9})?$/i;
const NO_VALUE = /^(?:|-|nan|null|none|nil|n\/?a|undefined|no data)$/i;
const IN_THOUSANDS = { ',': /^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/, '.': /^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/ };

/** In milliseconds. */
export const TIME_UNITS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1e3,
  min: 6e4,
  h: 36e5,
};

/** A dashboard's export changes the unit from row to row, so each is brought to one scale. */
const SCALES = new Map<string, number>([
  ...Object.entries(TIME_UNITS),
  ['k', 1000],
  ['kB', 1000],
  ...['K', 'M', 'G', 'T'].flatMap((prefix, index): [string, number][] => [
    [prefix, 1000 ** (index + 1)],
    [`${prefix}B`, 1000 ** (index + 1)],
    [`${prefix}i`, 1024 ** (index + 1)],
    [`${prefix}iB`, 1024 ** (index + 1)],
  ]),
]);

export type DecimalMark = '.' | ',';

/** Whether a cell says that there is no value, as opposed to holding one that cannot be read. */
export function isBlank(cell: string): boolean {
  return NO_VALUE.test(cell);
}

/** The mark that a sample of cells proves, or `undefined` when all of them could be read either way. */
export function decimalMarkOf(cells: string[]): DecimalMark | undefined {
  const digits = cells.map((cell) => WRITTEN.exec(cell.normalize('NFKC'))?.[2]?.replace(/[' ]/g, '') ?? '');
  const votes = (mark: DecimalMark): number =>
    digits.filter((text) => /([.,])[^.,]*$/.exec(text)?.[1] === mark && !IN_THOUSANDS[mark].test(text))
      .length;
  const [commas, points] = [votes(','), votes('.')];
  return commas + points === 0 ? undefined : commas > points ? ',' : '.';
}

/** Reads a number as spreadsheets and dashboards write it: `1,234.5`, `1 234,5`, `(12)`, `85 %`, `1.2 s`. */
export function parseNumber(cell: string, mark: DecimalMark = '.'): number | undefined {
  if (mark === '.' && PLAIN.test(cell)) return finite(Number(cell));
  const match = WRITTEN.exec(cell.normalize('NFKC').replace('−', '-'));
  if (!match) return undefined;
  const [, before = '', written = '', after = '', unit = ''] = match;
  const separator = mark === '.' ? ',' : '.';
  let digits = written.replace(/[' ]/g, '');
  if (IN_THOUSANDS[separator].test(digits)) digits = digits.replaceAll(separator, '');
  const sign = before === '-' || before === '(' || after === '-' ? -1 : 1;
  return finite(sign * Number(digits.replace(',', '.')) * (SCALES.get(unit.replace(/\/s$/, '')) ?? 1));
}

function finite(value: number): number | undefined {
  return Number.isFinite(value) ? value : undefined;
}
