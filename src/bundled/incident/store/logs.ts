import type { Origin } from './origin.ts';
import { detached } from '../collections.ts';
import { Timeline } from './timeline.ts';

const MAX_WORDS = 16;
const SHORT_WORDS = 3;
const WORDS_AFTER_LOCATION = 6;
const READ_LENGTH = 400;
const SAMPLE_LENGTH = 600;
/** For one level of one service. Past it, lines are told apart by their first words only. */
const DETAILED_TEMPLATES = 600;
/** For ordinary lines, and again for problems, so that chatter cannot crowd out an error. */
const MAX_TEMPLATES = 5000;

/** A value after `=`, a quoted word, an opening brace, a run of ideographs, or a word. */
const TOKEN =
  /=\s?[^\s,;)\]}]*|"[^" ]*"|'[^' ]*'|\{|[\u3040-\uD7AF]+|[^\s,;:()[\]{}<>|"'=\u3000-\uD7AF\uFF00-\uFF20]+/g;
const VARIABLE =
  /\d|@|^[="'{]|^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$/;
/** A lone word or a list after a colon, as in `city: Oslo, tags: [a, b]`. In an error, such a word is the reason. */
const LABELLED_VALUE = /[:：] ?(?:\[[^\]]*|[^\s,;)\]]+(?= ?(?:[,;)\]]|$)))/g;
const EXCEPTION_TYPE = /\b[A-Z]\w{1,60}(?:Exception|Error)\b/g;
/** `Cart#41`, `cart.go:41`: two statements may print the same words. */
const CODE_LOCATION = /(?:[A-Z][a-z]+[#:]|\.(?:go|py|js|ts|java|kt|rb|rs|cs|cc|cpp|php|scala):)(\d{1,5})\b/;

export type Level = 'info' | 'warning' | 'error' | 'fatal';

export interface LogEntry {
  service: string;
  level: Level;
  message: string;
  /** The root exception of its stack trace. */
  exception?: string;
  time?: number;
  trace?: string;
  span?: string;
  origin: Origin;
}

export interface LogSample {
  text: string;
  time?: number;
  origin: Origin;
}

/** The lines that one statement of a service wrote. */
export interface Template {
  service: string;
  level: Level;
  words: string[];
  codeLine?: string;
  inBaseline: number;
  untimed: number;
  /** Outside the baseline. */
  timeline: Timeline;
  samples: { baseline?: LogSample; first?: LogSample; firstSinceStart?: LogSample; last?: LogSample };
  /** Set when it turns out to be a variant of another. */
  mergedInto?: Template;
}

export class LogStore {
  readonly #templates = new Map<string, Template>();
  readonly #sizes = new Map<string, number>();
  /** Of the lines outside the baseline. */
  readonly range: { from: number; to: number } = { from: Infinity, to: -Infinity };
  hasBaseline = false;
  lines = 0;

  add(entry: LogEntry, isBaseline: boolean, startedAt: number | undefined): Template {
    const template = this.#templateOf(entry, startedAt);
    const { samples } = template;
    const { time } = entry;
    this.lines++;
    if (isBaseline) {
      this.hasBaseline = true;
      template.inBaseline++;
      samples.baseline ??= sampleOf(entry);
      return template;
    }
    samples.first ??= sampleOf(entry);
    if (time === undefined) {
      template.untimed++;
      return template;
    }
    template.timeline.add(time);
    this.range.from = Math.min(this.range.from, time);
    this.range.to = Math.max(this.range.to, time);
    if (time < (samples.first.time ?? Infinity)) samples.first = sampleOf(entry);
    // To the second, since a copy for every line would double the cost of reading.
    if (time >= (samples.last?.time ?? -Infinity) + 1000) samples.last = sampleOf(entry);
    if (time >= (startedAt ?? Infinity)) samples.firstSinceStart ??= sampleOf(entry);
    return template;
  }

  templates(): Template[] {
    return [...this.#templates.values()].filter((template) => !template.mergedInto);
  }

  #templateOf({ service, level, message, exception }: LogEntry, startedAt: number | undefined): Template {
    const text = message.slice(0, READ_LENGTH);
    const location = CODE_LOCATION.exec(text);
    const words = constantWords(level === 'info' ? text.replace(LABELLED_VALUE, ' ') : text);
    // A place in the code all but names the statement. A few words remain for wrappers, whose place never varies.
    if (location && level === 'info')
      words.splice(constantWords(text.slice(0, location.index)).length + WORDS_AFTER_LOCATION);
    // Frameworks wrap every failure in the same long words, and only the type at the end tells them apart.
    const type = exception
      ? constantWords(exception)[0]
      : level === 'info'
        ? undefined
        : message
            .slice(0, 2 * SAMPLE_LENGTH)
            .match(EXCEPTION_TYPE)
            ?.at(-1);
    if (type && !words.includes(type)) words.push(type);
    const codeLine = location?.[1];
    const group = `${service}\n${level}`;
    const known = this.#templates.get(`${group}\n${codeLine}\n${words.join(' ')}`);
    if (known) return known;

    const pool = level === 'info' ? 'info' : 'problems';
    const [inGroup, inPool] = [this.#sizes.get(group) ?? 0, this.#sizes.get(pool) ?? 0];
    const isFull = inPool >= MAX_TEMPLATES || inGroup >= 2 * DETAILED_TEMPLATES;
    const isDetailed = !isFull && inGroup < DETAILED_TEMPLATES;
    const keyFor = (kept: string[]): string => `${group}\n${isDetailed ? codeLine : '…'}\n${kept.join(' ')}`;
    let kept = isDetailed ? words : words.slice(0, SHORT_WORDS);
    if (isFull && !this.#templates.has(keyFor(kept))) kept = [];
    let template = this.#templates.get(keyFor(kept));
    if (!template) {
      template = {
        service,
        level,
        words: kept.map(detached),
        codeLine: isDetailed ? codeLine : undefined,
        inBaseline: 0,
        untimed: 0,
        timeline: new Timeline(startedAt),
        samples: {},
      };
      this.#templates.set(detached(keyFor(kept)), template);
      this.#sizes.set(group, inGroup + 1).set(pool, inPool + 1);
    }
    return template;
  }
}

/** The words that stay the same each time a statement runs. */
function constantWords(text: string): string[] {
  const words: string[] = [];
  for (const token of text.match(TOKEN) ?? []) {
    // What follows a brace is a dump of data, unless the line has said nothing else yet.
    if (words.length === MAX_WORDS || (token === '{' && words.length >= SHORT_WORDS)) break;
    if (!VARIABLE.test(token)) words.push(token);
  }
  return words;
}

function sampleOf({ message, exception, time, origin }: LogEntry): LogSample {
  const half = SAMPLE_LENGTH / 2;
  const text =
    exception && !message.includes(exception)
      ? `${wholeWords(message, half)} … ${wholeWords(exception, half)}`
      : wholeWords(message, SAMPLE_LENGTH);
  return { text: detached(text), time, origin };
}

/** A secret that was cut in two would no longer be recognised. */
function wholeWords(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, Math.max(0, text.lastIndexOf(' ', length)))} …`;
}
