import { isObject, tryParseJson } from '../../../core/json.ts';
import type { Level } from '../store/logs.ts';
import { fieldsOf, type Fields } from './fields.ts';
import type { Clock } from './time.ts';

/** `[pod/<pod>/<container>] ` from kubectl, and `<container> | ` from Docker Compose. */
const PREFIX = /^(?:\[pod\/([^/\]]+)\/[^\]]+\] |([a-z][\w.-]*[a-z\d]) +\| ?)/;
/** What a container runtime puts between its time and the line. */
const CRI_STREAM = /^std(?:out|err) [FP] ?/;
const PAIR = /(?<![\w.@-])([\w.@-]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g;
const LEVEL_WORDS = 'TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERR(?:OR)?|SEVERE|CRIT(?:ICAL)?|FATAL|PANIC|EMERG';
const LOUD_LEVEL = new RegExp(`\\b(${LEVEL_WORDS}|INF|DBG|WRN|FTL)\\b`);
const QUIET_LEVEL = new RegExp(`^(${LEVEL_WORDS}|dbug|fail(?=:))\\b|[[<|] ?(${LEVEL_WORDS}) *[\\]>|]`, 'i');
const IS_LEVEL = new RegExp(`^(${LEVEL_WORDS})$`, 'i');
const LEVEL_WITHIN = 100;
const ACCESS_LOG = /^\S+ \S+ \S+ \[([^\]]+)\] (.*)/;
const HTTP_STATUS =
  /(?:HTTP\/[\d.]+"|\b(?:GET|POST|PUT|PATCH|DELETE) \S+(?: ->)?|\bstatus[=:]) ?([1-5]\d\d)\b/;
/** Syslog's own dates show that a host and a program follow. After any other, it takes a process id. */
const HOST_AND_PROGRAM = /^(?![A-Z]+ )[\w.-]+ ([\w.-]+)(?:\[\d+\])?: /;
const PROGRAM_AND_PID = /^(?:[\w.-]+ )?([a-z][\w.-]*)\[\d+\]: /i;
const TRACE_ID = /trace[-_. ]?id"?[=:] ?"?([\w-]{8,})/i;
const SPAN_ID = /span[-_. ]?id"?[=:] ?"?([\w-]{4,})/i;
const NAMED_SERVICE = /\b(?:service|svc|app)=["']?([\w.-]+)/;
// oxlint-disable-next-line no-control-regex
const INVISIBLE = /\x1B\[[\d;]*[A-Za-z]|\0/g;
// oxlint-disable-next-line no-control-regex
const UNUSUAL = /[^\t\x20-\x7E]/;
const MAX_LINE_LENGTH = 16 * 1024;
const MAX_WRAPPERS = 4;

/** A line of a log with its wrappers taken off. */
export interface LogLine extends Omit<Fields, 'time' | 'level' | 'message'> {
  message: string;
  time?: number;
  level?: Level;
  /** It has neither a time nor a level of its own, like a line of a stack trace. */
  isBare: boolean;
}

/** Reads a line that is plain, JSON or logfmt, or one of those inside another. `outer` is its row in a table. */
export function parseLogLine(text: string, clock: Clock, outer?: Fields): LogLine {
  const line: LogLine = { message: text, isBare: true };
  if (outer) absorb(line, outer, clock);
  for (let depth = 0; depth < MAX_WRAPPERS && unwrap(line, clock); depth++);

  const start = line.message.slice(0, LEVEL_WITHIN);
  if (line.level === undefined) {
    const quiet = QUIET_LEVEL.exec(start);
    line.level = levelOf(quiet?.[1] ?? quiet?.[2] ?? LOUD_LEVEL.exec(start)?.[1]);
    line.isBare &&= line.level === undefined;
  }
  const message = line.message.slice(0, 1000);
  const status = line.status ?? HTTP_STATUS.exec(message)?.[1] ?? '';
  if ((line.level ?? 'info') === 'info' && /^5\d\d$/.test(status)) line.level = 'error';
  line.level ??= levelOf(line.status);
  line.trace ??= TRACE_ID.exec(message)?.[1];
  if (line.trace) line.span ??= SPAN_ID.exec(message)?.[1];
  if (!line.instance) line.service ??= NAMED_SERVICE.exec(message)?.[1];
  return line;
}

/** Takes off one layer, and says whether there may be another. */
function unwrap(line: LogLine, clock: Clock): boolean {
  if (line.message.startsWith('{')) {
    const record = tryParseJson(line.message);
    if (isObject(record)) {
      const fields = fieldsOf(record);
      // Pino and Bunyan, known by their numbered levels, call the service `name`.
      if (typeof record.level === 'number' && typeof record.name === 'string') fields.service ??= record.name;
      return absorb(line, fields, clock);
    }
  }
  let text = line.message.slice(0, MAX_LINE_LENGTH).trimEnd();
  if (UNUSUAL.test(text)) text = text.replace(INVISIBLE, '').replaceAll('\u00A0', ' ').normalize();
  line.message = text;

  const bracket = text.startsWith('[') ? 1 : 0;
  const stamp = clock.leading(bracket ? text.slice(1) : text);
  if (stamp) {
    // The outermost time is the collector's, which has a date and a zone.
    line.time ??= stamp.time;
    if (/^[IWEF]\d/.test(text)) line.level ??= levelOf(text.charAt(0));
    const rest = text.slice(bracket + stamp.length).replace(/^\]?[,:]? ?/, '');
    const wrapper =
      CRI_STREAM.exec(rest) ?? (/^[A-Z][a-z]{2} /.test(text) ? HOST_AND_PROGRAM : PROGRAM_AND_PID).exec(rest);
    line.instance ??= wrapper?.[1];
    line.message = wrapper ? rest.slice(wrapper[0].length) : rest;
    line.isBare = wrapper !== null;
    return wrapper !== null || /^(\{|\d|[\w.]+=)/.test(rest);
  }
  const prefix = PREFIX.exec(text);
  if (prefix && !IS_LEVEL.test(prefix[2] ?? '')) {
    line.instance ??= prefix[1] ?? prefix[2];
    line.message = text.slice(prefix[0].length);
    return true;
  }
  if (/^[\w.@-]+=\S/.test(text)) {
    const fields = fieldsOf(pairsOf(text));
    if (fields.message ?? fields.level ?? fields.time) return absorb(line, fields, clock);
  }
  const access = ACCESS_LOG.exec(text);
  if (access) absorb(line, { time: access[1], message: access[2] }, clock);
  return false;
}

function pairsOf(text: string): Record<string, string> {
  return Object.fromEntries([...text.matchAll(PAIR)].map(([, key, quoted, bare]) => [key, quoted ?? bare]));
}

/** What an outer layer has said stands. Says whether the record had a message. */
function absorb(line: LogLine, fields: Fields, clock: Clock): boolean {
  line.time ??= fields.time === undefined ? undefined : clock.read(fields.time);
  line.level ??= levelOf(fields.level);
  line.isBare = line.level === undefined;
  line.service ??= fields.service;
  line.instance ??= fields.instance;
  line.source ??= fields.source;
  line.trace ??= fields.trace;
  line.span ??= fields.span;
  line.status ??= fields.status;
  line.error ??= fields.error;
  line.message = fields.message ?? line.message;
  return fields.message !== undefined;
}

function levelOf(name: string | undefined): Level | undefined {
  if (name === undefined) return undefined;
  if (/^(inf|deb|db|trace|notice|verbose|i$|[1-3]0$)/i.test(name)) return 'info';
  if (/^(warn|wrn|w$|40$)/i.test(name)) return 'warning';
  if (/^(err|severe|fail|e$|50$)/i.test(name)) return 'error';
  return /^(fatal|ftl|crit|panic|emerg|alert|f$|60$)/i.test(name) ? 'fatal' : undefined;
}
