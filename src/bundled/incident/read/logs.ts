import { readLines } from '../../../system/lines.ts';
import type { Table } from '../../../system/table.ts';
import { maxBy, shareOf } from '../collections.ts';
import type { LogEntry } from '../store/logs.ts';
import { rowReader, serviceOf, type Fields } from './fields.ts';
import { parseLogLine, type LogLine } from './log-line.ts';
import type { Reading } from './reading.ts';
import { fallbackOwner, ownerInPath } from './sources.ts';
import { Clock } from './time.ts';

const EXCEPTION =
  /^(?:Caused by: |Exception in thread "[^"]*" |Unhandled exception\. )?((?:[\w$.]*(?:Exception|Error|Throwable)|[a-z][\w.]*\.[A-Z]\w+(?=: ))\b.*)/;
const STACK_START = /^(?:Traceback \(|goroutine \d)/;
const STACK_LINE =
  /^(?:\s|Caused by|During handling|The above exception|created by |\.\.\. \d|(?=.*\)$)[\w./*()]+\()/;
const TROUBLE =
  /(?<!\b(?:0|no|without) )(?:\b(?:errors?|fail(?:ed|ure)|refused|timed out|denied|unavailable)|exception)\b(?![=:] ?(?:0|nil|null|none)\b)/i;
const CRASH = /\bout of memory\b|OutOfMemory|OOMKilled|\bsegmentation fault\b|^panic: /i;

const LEVEL = String.raw`(?:[-|] )?(?:\[?(?:[A-Z]{3,8}|info|warn|warning|error|debug) *\]?:? +(?:[-|] )?)?`;
const NAME = String.raw`(?!(?:info|warn|warning|error|debug)\b)([a-z][a-z\d_-]*|[A-Z][\w-]*[Ss]ervice)`;
/** Where plain lines name their service: `INFO [cart] …`, `INFO cart: …`, `INFO cart-api …`, `cart INFO …`. */
const TAGS = [
  String.raw`\[${NAME} *\]`,
  `${NAME}(?:: | +[-|] |  )`,
  String.raw`${NAME} +\[?(?:INFO|WARN|ERROR|DEBUG|FATAL)`,
].map((form) => new RegExp(`^ *${LEVEL}${form}`));
const FIRST_WORD = new RegExp(`^ *${LEVEL}${NAME} `);
/** How messages begin, and names of services seldom do. */
const OPENER =
  /(?:ed|ing)$|^(?:request|response|connection|query|cache|job|task|message|session|user|client|server|health|error|retry|slow|new|no|got|sent|cannot|could|unable)$/;
const MIN_SERVICES_BY_FIRST_WORD = 3;
const THREAD = /^main$|thread|pool-\d|exec-|nio-|worker-\d|^req(uest)?[-_]|\d{4}/;

export function looksLikeLog(head: string[]): boolean {
  const lines = head.filter((text) => /^\S/.test(text)).map((text) => parseLogLine(text, new Clock()));
  const isEntry = ({ time, level, message }: LogLine): boolean =>
    time !== undefined || level !== undefined || EXCEPTION.test(message) || STACK_START.test(message);
  return shareOf(lines, isEntry) >= 0.25;
}

export function soundsLikeTrouble(text: string): boolean {
  return TROUBLE.test(text) || CRASH.test(text);
}

export async function readLogLines(reading: Reading): Promise<void> {
  const collector = new LogCollector(reading, reading.head);
  try {
    for await (const { first, lines } of readLines(reading.source.content)) {
      reading.signal.throwIfAborted();
      lines.forEach((text, index) => collector.add(text, first + index));
    }
  } finally {
    collector.flush();
  }
}

export async function readLogTable(reading: Reading, table: Table): Promise<void> {
  const fieldsIn = rowReader(table.columns);
  const collector = new LogCollector(reading, []);
  try {
    for await (const rows of table.rows) {
      reading.signal.throwIfAborted();
      for (const { line, cells } of rows) {
        const fields = fieldsIn(cells);
        collector.add(fields.message ?? '', line, fields);
      }
    }
  } finally {
    collector.flush();
  }
}

/** A line that an export gives with its time and its labels beside it. */
export interface LogRecord {
  text: string;
  line: number;
  fields: Fields;
}

/** In order of time, because a query often gives the newest first, and a stack trace follows its error. */
export function readLogRecords(reading: Reading, records: LogRecord[]): void {
  const collector = new LogCollector(
    reading,
    records.slice(0, 200).map(({ text }) => text),
  );
  const timed = records.map((record) => ({
    ...record,
    time: reading.clock.read(record.fields.time ?? '') ?? 0,
  }));
  // As written, since a number cannot hold nanoseconds.
  const isBackward = (records[0]?.fields.time ?? '') > (records.at(-1)?.fields.time ?? '');
  for (const { text, line, fields } of (isBackward ? timed.reverse() : timed).sort((a, b) => a.time - b.time))
    collector.add(text, line, fields);
  collector.flush();
}

/** Joins lines into entries, each with its stack trace, and stores them. */
export class LogCollector {
  readonly #reading: Reading;
  readonly #tag: RegExp | undefined;
  #owner: string | undefined;
  #pending: LogEntry | undefined;

  /** `sample` shows how the lines name their service; `owner` is the service of those that do not. */
  constructor(reading: Reading, sample: string[], owner?: string) {
    this.#reading = reading;
    this.#tag = tagIn(sample, reading);
    this.#owner = owner;
  }

  add(text: string, number: number, outer?: Fields): void {
    const { clock, source, telemetry } = this.#reading;
    const line = parseLogLine(text, clock, outer);
    if (!/\S/.test(line.message) || line.message.startsWith('```')) return;
    const named = this.#serviceOf(line);
    const previous =
      this.#pending && (named ?? this.#pending.service) === this.#pending.service ? this.#pending : undefined;
    const exception = EXCEPTION.exec(line.message)?.[1];
    const isStack = exception !== undefined || STACK_START.test(line.message);
    // A stack trace after an ordinary line was printed on its own.
    const continues = isStack
      ? previous?.level !== 'info'
      : STACK_LINE.test(line.message) && !(line.trace && previous?.level === 'info');
    const isHeadless =
      line.isBare || (exception !== undefined && line.time === undefined && previous?.origin.end_line);
    if (previous && isHeadless && continues) {
      previous.origin.end_line = number;
      previous.exception = exception ?? previous.exception;
      return;
    }
    this.flush();
    const [message = '', ...stack] = line.message.split('\n');
    const trouble = isStack || TROUBLE.test(line.level ? '' : message);
    const level = line.level ?? (trouble ? 'error' : 'info');
    this.#pending = {
      service:
        named ??
        (line.isBare && this.#tag ? previous?.service : undefined) ??
        (this.#owner ??= telemetry.services.ofInstance(fallbackOwner(source))),
      level: line.level !== 'info' && CRASH.test(message) ? 'fatal' : level,
      message,
      exception:
        rootException(stack) ?? (line.error && (rootException(line.error.split('\n')) ?? line.error)),
      time: line.time ?? previous?.time,
      trace: line.trace,
      span: line.span,
      origin: { file: source.name, line: number },
    };
  }

  flush(): void {
    const entry = this.#pending;
    if (!entry) return;
    const { source, telemetry } = this.#reading;
    const template = telemetry.logs.add(entry, source.isBaseline, telemetry.startedAt);
    if (entry.trace) telemetry.spans.attach(template, entry, source.isBaseline);
    this.#pending = undefined;
  }

  #serviceOf(line: LogLine): string | undefined {
    const { source, telemetry } = this.#reading;
    // A host or a component says less than a file that is named after its service.
    if (line.service ?? line.instance) return serviceOf(line, telemetry.services);
    const tag = line.isBare ? undefined : this.#tag?.exec(line.message)?.[1];
    if (tag) return telemetry.services.named(tag);
    return line.source && !ownerInPath(source) ? serviceOf(line, telemetry.services) : undefined;
  }
}

function rootException(lines: string[]): string | undefined {
  return lines.map((line) => EXCEPTION.exec(line)?.[1]).findLast(Boolean);
}

/** Whether the first words of lines name services: by their shape, or as a few nouns that keep coming back. */
function areServiceNames(words: string[]): boolean {
  if (shareOf(words, (word) => /-|(service|svc|api)$/.test(word)) >= 0.5) return true;
  const distinct = [...new Set(words)];
  return (
    distinct.length >= MIN_SERVICES_BY_FIRST_WORD &&
    distinct.length <= words.length / 4 &&
    shareOf(distinct, (word) => OPENER.test(word)) < 1 / 3
  );
}

/** The form in which nearly all of a file's lines name a service, if there is one. */
function tagIn(sample: string[], { source, telemetry, isOnlyLog }: Reading): RegExp | undefined {
  const messages = sample
    .map((text) => parseLogLine(text, new Clock()))
    .flatMap((line) => (line.isBare ? [] : [line.message]));
  const mayBeMixed = isOnlyLog || !ownerInPath(source);
  const fit = (form: RegExp): number => {
    const tags = messages.map((message) => form.exec(message)?.[1] ?? '');
    if (shareOf(tags, (tag) => tag && !THREAD.test(tag)) < 0.8) return 0;
    if (shareOf(tags, (tag) => telemetry.services.find(tag)) >= 0.5) return 2;
    const isClear = form !== FIRST_WORD || areServiceNames(tags);
    return mayBeMixed && isClear ? 1 : 0;
  };
  const best = maxBy([...TAGS, FIRST_WORD], fit);
  return best && fit(best) > 0 ? best : undefined;
}
