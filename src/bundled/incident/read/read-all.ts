import { MusterError, messageOf, systemCodeOf } from '../../../core/errors.ts';
import type { RunInput } from '../../../core/input.ts';
import { readText } from '../../../system/lines.ts';
import { findHeader } from '../../../system/table.ts';
import { sumOf } from '../collections.ts';
import { emptyTelemetry, type Telemetry } from '../store/telemetry.ts';
import { alertInWords, noteOnZone, settleAlert, startsLikeAlert, type StatedAlert } from './alert.ts';
import { Queries } from './queries.ts';
import { formatOf, KINDS, type Format } from './formats.ts';
import { readLogLines, soundsLikeTrouble } from './logs.ts';
import { Skipped, type Source } from './reading.ts';
import { fetchedSources, listSources } from './sources.ts';
import { Clock } from './time.ts';

const HEAD_LENGTH = 32 * 1024;
const HEAD_LINES = 100;

interface Recognised {
  source: Source;
  head: string[];
  format: Format;
}

/** What is known of an incident before its telemetry is read. */
export interface Known {
  question: string;
  alert?: StatedAlert;
  startedAt?: number;
}

export interface Fetched {
  /** By path, in a folder. */
  texts: Map<string, string>;
  notes: string[];
}

/** Reads all that a run was given, and what `fetch` adds. A file that cannot be read becomes a note, and the rest goes on. */
export async function readAll(
  input: RunInput,
  signal: AbortSignal,
  fetch?: (known: Known) => Promise<Fetched>,
): Promise<{ telemetry: Telemetry; files: string[]; queries: Queries }> {
  const [telemetry, queries] = [emptyTelemetry(), new Queries()];
  const { notes } = telemetry;
  const { question, typed } = recogniseText(input.text, input.attachments.length > 0 || fetch !== undefined);
  const alerts: StatedAlert[] = [alertInWords(question) ?? []].flat();
  const zoneNote = noteOnZone(question);
  if (zoneNote) notes.add(zoneNote);
  const files: string[] = [];
  const data: Recognised[] = [];

  async function read({ source, head, format }: Recognised, isOnlyLog: boolean): Promise<void> {
    const [clock, skipped] = [new Clock(telemetry.startedAt), new Skipped()];
    const before = amountIn(telemetry);
    await noting(source, notes, async () => {
      await format.read({ source, head, telemetry, alerts, queries, clock, skipped, isOnlyLog, signal });
      files.push(source.name);
      if (format.kind !== 'start' && amountIn(telemetry) === before && !skipped.notes(source.name)[0])
        notes.add(`${source.name} holds no data.`);
    });
    for (const note of skipped.notes(source.name)) notes.add(note);
    if (clock.guessed)
      notes.add(
        `${source.name}: "${clock.guessed}" was read with the month first. ISO 8601 leaves no doubt.`,
      );
  }

  /** What dates the incident is read at once, and the rest when all is known. */
  async function take(one: Recognised): Promise<void> {
    if (one.format.kind === 'start') await read(one, false);
    else data.push(one);
  }

  async function takeAll(sources: Source[]): Promise<void> {
    for (const source of sources) {
      signal.throwIfAborted();
      await noting(source, notes, async () => take(await recognise(source)));
    }
  }

  if (typed) await take(typed);
  await takeAll(listSources(input.attachments, notes));
  if (fetch) {
    const fetched = await fetch({ question, alert: alerts[0], startedAt: telemetry.startedAt });
    await takeAll(fetchedSources(fetched.texts));
    for (const note of fetched.notes) notes.add(note);
  }
  // An alert fires some time after the trouble began, so a `started_at` stands.
  telemetry.startedAt ??= alerts[0]?.startedAt;
  // A baseline with nothing to compare it to is what the user wants looked at.
  if (data.every(({ source, format }) => source.isBaseline || format.kind === 'map'))
    for (const { source } of data) source.isBaseline = false;

  const isOnlyLog =
    data.filter(({ source, format }) => format.kind === 'logs' && !source.isBaseline).length === 1;
  for (const one of data.sort((a, b) => KINDS.indexOf(a.format.kind) - KINDS.indexOf(b.format.kind)))
    await read(one, isOnlyLog);
  if (alerts[0]) settleAlert(alerts[0], telemetry);
  return { telemetry, files, queries };
}

function amountIn({ logs, spans, series, gauges, calls, commits, configurations }: Telemetry): number {
  const listed = gauges.length + calls.length + commits.length + configurations.length;
  return logs.lines + spans.size + sumOf(series.all(), ({ points }) => points.length) + listed;
}

async function noting(source: Source, notes: Set<string>, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (
      error instanceof MusterError
        ? error.code === 'cancelled' || error.code === 'timed_out'
        : !systemCodeOf(error)
    )
      throw error;
    // The readers of lines and tables name the file themselves, by its path.
    const message =
      error instanceof MusterError && error.place
        ? `${error.message.replace(error.place.file, source.name)} ${error.hint}`
        : undefined;
    notes.add(message ?? `${source.name} was not read: ${messageOf(error)}`);
  }
}

async function recognise(source: Source): Promise<Recognised> {
  let text = '';
  try {
    for await (const more of readText(source.content)) if ((text += more).length >= HEAD_LENGTH) break;
  } catch (error) {
    // The start of a damaged file is still worth reading.
    if (!text) throw error;
  }
  if (!text.trim()) throw new MusterError('invalid_file', 'it is empty.');
  const head = headOf(text);
  const format = formatOf(source, head);
  if (format) return { source, head, format };
  const { columns } = findHeader(head);
  const reason = /\.[ct]sv\b/i.test(source.name)
    ? `none of its columns (${columns.slice(0, 8).join(', ')}) is a time, a log message or a span. A service map has the columns caller and callee.`
    : 'it does not look like logs, metrics, traces, commits or configuration.';
  throw new MusterError('invalid_file', reason);
}

/** The text of a run is piped data, a question, or a question and then data. A question is not evidence. */
function recogniseText(text: string, hasFiles: boolean): { question: string; typed?: Recognised } {
  const as = (data: string, fallback?: Format): Recognised | undefined => {
    const content = { name: 'stdin', bytes: [Buffer.from(data)] };
    const source = { name: 'stdin', parts: ['stdin'], content, isBaseline: false };
    const head = headOf(data);
    const format = formatOf(source, head) ?? fallback;
    return format && { source, head, format };
  };
  if (hasFiles && /^\p{L}[^\n]*$/u.test(text.trim())) return { question: text };
  const [opening = ''] = text.split('\n\n', 1);
  const rest = text.slice(opening.length + 2);
  if (startsLikeAlert(opening) && (hasFiles || rest)) return { question: opening, typed: as(rest) };
  const afterQuestion = rest && /^\p{L}[^\n]*$/u.test(opening) && !as(opening) && as(rest);
  if (afterQuestion) return { question: opening, typed: afterQuestion };
  const isLog = !hasFiles && (soundsLikeTrouble(text) || text.trim().split('\n').length > 2);
  const typed = as(text, isLog ? { kind: 'logs', read: readLogLines } : undefined);
  return { question: typed ? '' : text, typed };
}

/** A copy, because the heads of all files are held at once. */
function headOf(text: string): string[] {
  return Buffer.from(text.slice(0, HEAD_LENGTH)).toString().split('\n', HEAD_LINES);
}
