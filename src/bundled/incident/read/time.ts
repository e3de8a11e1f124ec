const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = `(${MONTHS.join('|')})[a-z]*`;
const CLOCK = String.raw`(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([AP]M)\b)?`;
const ZONE = String.raw`(?: ?(Z\b|UTC\b|GMT\b(?![+-])|(?:GMT)?[+-]\d\d(?::?\d\d)?\b))?`;

const YEAR_FIRST = new RegExp(String.raw`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T _]+${CLOCK}${ZONE}|$)`, 'i');
const YEAR_LAST = new RegExp(String.raw`^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d),? +${CLOCK}${ZONE}`, 'i');
/** Web servers and email: `14/Mar/2024:10:00:00 +0000`, `Thu, 14 Mar 2024 10:00:00 GMT`. */
const DAY_MONTH = new RegExp(
  String.raw`^(?:[a-z]{3},? )?(\d\d?)[-/ ]${MONTH}[-/ ](\d{4})[: ]${CLOCK}${ZONE}`,
  'i',
);
/** Syslog and git: `Mar 14 10:00:00`, `Thu Mar 14 10:00:00 2024 +0100`. */
const MONTH_DAY = new RegExp(
  String.raw`^(?:[a-z]{3} )?${MONTH} +(\d\d?),?(?: (\d{4}),?)?(?: @)? ${CLOCK}(?: (\d{4})\b)?${ZONE}`,
  'i',
);
const GLOG = new RegExp(String.raw`^[IWEF](\d\d)(\d\d) ${CLOCK}`);
const CLOCK_ONLY = new RegExp(String.raw`^(?=\d\d?:\d\d(?::\d\d|$))${CLOCK}`, 'i');
const EPOCH = /^(?:\d{9,19}(?:[.,]\d+)?|\d(?:[.,]\d+)?e\+?\d\d?)$/i;

/** The year 10000. A later time is no measurement, and may be more than a `Date` can hold. */
export const LATEST_TIME: number = Date.UTC(10_000, 0);

export interface Stamp {
  time: number;
  /** How many characters it took. */
  length: number;
}

/** Reads the times of one file. A time without a zone is UTC, wherever it is read. */
export class Clock {
  /** A date such as 01/02/2024 that was read before the file showed which comes first. */
  guessed: string | undefined;
  #dayFirst: boolean | undefined;
  readonly #today: Date;

  /** A time that lacks a year or a date takes it from `today`. */
  constructor(today = 0) {
    this.#today = new Date(today);
  }

  /** The time in a field: a date, or seconds, milli-, micro- or nanoseconds since 1970. */
  read(value: string): number | undefined {
    return EPOCH.test(value) ? fromEpoch(Number(value.replace(',', '.'))) : this.leading(value)?.time;
  }

  /** The date or time that a text starts with. */
  leading(text: string): Stamp | undefined {
    const today = this.#today;
    let match = YEAR_FIRST.exec(text);
    if (match) return stamp(match, [match[1], match[2], match[3]], 4, match[9]);
    if ((match = YEAR_LAST.exec(text))) {
      const [, first, separator, second, year = ''] = match;
      if (Number(first) > 12 || Number(second) > 12) this.#dayFirst = Number(first) > 12;
      if (this.#dayFirst === undefined && separator !== '.' && first !== second) this.guessed ??= match[0];
      const [month, day] = (this.#dayFirst ?? separator === '.') ? [second, first] : [first, second];
      return stamp(match, [year.padStart(4, '20'), month, day], 5, match[10]);
    }
    if ((match = DAY_MONTH.exec(text)))
      return stamp(match, [match[3], monthOf(match[2]), match[1]], 4, match[9]);
    if ((match = MONTH_DAY.exec(text))) {
      const year = match[3] ?? match[9] ?? today.getUTCFullYear();
      return stamp(match, [year, monthOf(match[1]), match[2]], 4, match[10]);
    }
    if ((match = GLOG.exec(text))) return stamp(match, [today.getUTCFullYear(), match[1], match[2]], 3);
    match = CLOCK_ONLY.exec(text);
    return match
      ? stamp(match, [today.getUTCFullYear(), today.getUTCMonth() + 1, today.getUTCDate()], 1)
      : undefined;
  }
}

/** The unit shows in the size, for any date from 1973 on. */
function fromEpoch(value: number): number | undefined {
  if (!(value >= 1e8 && value < 1e20)) return undefined;
  if (value < 1e11) return value * 1000;
  if (value < 1e14) return value;
  return value < 1e17 ? value / 1e3 : value / 1e6;
}

function monthOf(name = ''): number {
  return MONTHS.indexOf(name.toLowerCase()) + 1;
}

type DatePart = string | number | undefined;

/** `clockAt` is the match's first group of `CLOCK`. */
function stamp(match: RegExpExecArray, date: DatePart[], clockAt: number, zone?: string): Stamp | undefined {
  const [year, month, day] = [Number(date[0]), Number(date[1]), Number(date[2])];
  if (month < 1 || month > 12 || day < 1 || day > 31) return undefined;
  const part = (index: number): number => Number(match[clockAt + index] ?? 0);
  const half = match[clockAt + 4]?.toUpperCase();
  const hour = half ? (part(0) % 12) + (half === 'PM' ? 12 : 0) : part(0);
  const fraction = Number(`0.${match[clockAt + 3] ?? 0}`) * 1000;
  const time = Date.UTC(year, month - 1, day, hour, part(1), part(2)) + fraction - offsetOf(zone);
  return { time, length: match[0].length };
}

function offsetOf(zone: string | undefined): number {
  const match = zone && zone.length > 1 ? /([+-])(\d\d):?(\d\d)?/.exec(zone) : null;
  if (!match) return 0;
  return (match[1] === '-' ? -1 : 1) * (Number(match[2]) * 60 + Number(match[3] ?? 0)) * 60_000;
}
