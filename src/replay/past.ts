// Reads a journal into what a resumed or replayed run needs to know.
import { lineageOf, parentOf, type Entry, type StoredAnswer } from './entries.ts';
import type { ErrorCode, ErrorData } from '../core/errors.ts';
import type { RunEvent, Span } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { ModelReply } from '../core/model.ts';
import type { ToolResult } from '../core/tool.ts';
import { isAboutSetup, PAUSES } from './recorder.ts';

const DEADLINES = new Set<ErrorCode>(['timed_out', 'limit_reached']);
const UNUSABLE_REPLIES = new Set<ErrorCode>([
  'empty_answer',
  'truncated_answer',
  'invalid_output',
  'model_failed',
]);

/** A call of a tool that is not read-only, which was started. */
export interface Effect {
  span: Span;
  tool: string;
  args: JsonObject;
}

/** `seq` is the position in the journal. */
type Placed<T> = T & { seq: number };

export interface Past {
  answers: Map<string, Placed<StoredAnswer>>;
  /** Agents and members whose unanswered calls all fail, with the reason. */
  stopped: Map<Span, Placed<{ error: ErrorData }>>;
  effects: Effect[];
  /** Agents that a limit stopped, and the run with them, each with the position of the last time. */
  exhausted: Map<Span, number>;
}

export function keyOf(call: Pick<StoredAnswer, 'method' | 'span'>, question: string): string {
  return isAboutSetup(call) ? question : `${call.method} ${call.span}`;
}

function answerIn(entry: Entry): StoredAnswer | undefined {
  if ('answer' in entry) return entry.answer;
  if (!('event' in entry) || entry.question === undefined) return undefined;
  const { event, question } = entry;
  const { span } = event;
  if (event.type === 'model_finished') return { method: 'callModel', span, question, value: event.reply };
  if (event.type === 'tool_finished') return { method: 'callTool', span, question, value: event.result };
  return undefined;
}

/** A reply that ended its own agent, by being empty, cut short or of the wrong form. */
function isUnusableReply({ method, span, value }: StoredAnswer, { stopped }: Past): boolean {
  const code = stopped.get(parentOf(span))?.error.code;
  if (method !== 'callModel' || !code || !UNUSABLE_REPLIES.has(code)) return false;
  const { finish, message } = value as ModelReply;
  return finish !== 'stop' || message.toolCalls.length === 0;
}

/** A tool's failure that ended its own agent, since no model had made the call and could be told. */
function isUnusableResult({ method, span, value }: StoredAnswer, { stopped }: Past): boolean {
  const endedIt = stopped.get(parentOf(span))?.error.code === 'tool_failed';
  return method === 'callTool' && endedIt && (value as ToolResult).isError === true;
}

/**
 * Forgets the failures that brought the run down, so that they are tried again: those after which no
 * agent above went on. `wentOn` has each agent's last sign of that.
 */
function forgetFatal(past: Past, wentOn: Map<Span, number>): void {
  const isFatal = (span: Span, seq: number): boolean =>
    lineageOf(span).every((above) => (wentOn.get(above) ?? 0) <= seq);
  for (const [key, answer] of past.answers) {
    const hasFailed =
      answer.error !== undefined || isUnusableReply(answer, past) || isUnusableResult(answer, past);
    if (hasFailed && isFatal(answer.span, answer.seq)) past.answers.delete(key);
  }
  for (const [span, { seq, error }] of past.stopped) {
    if (!isFatal(span, seq)) continue;
    past.stopped.delete(span);
    if (error.code === 'limit_reached') for (const above of lineageOf(span)) past.exhausted.set(above, seq);
  }
}

/** For `resume`, the failure that ended the last attempt is forgotten, like those of earlier ones. */
export function readPast(entries: Entry[], purpose: 'resume' | 'replay'): Past {
  const past: Past = { answers: new Map(), stopped: new Map(), effects: [], exhausted: new Map() };
  const wentOn = new Map<Span, number>();
  let hasFailed = false;

  function endAttempt(): void {
    if (hasFailed) forgetFatal(past, wentOn);
    for (const [span, { error }] of past.stopped) if (!DEADLINES.has(error.code)) past.stopped.delete(span);
    hasFailed = false;
  }

  function follow(event: RunEvent, seq: number): void {
    const { span } = event;
    if (event.type === 'model_started' && !past.stopped.has(parentOf(span))) {
      wentOn.set(parentOf(span), seq);
    } else if (event.type === 'tool_started' && !event.readOnly) {
      past.effects.push({ span, tool: event.tool, args: event.args });
    } else if (event.type === 'agent_finished' || event.type === 'member_finished') {
      const error = event.type === 'agent_finished' ? event.error : event.report.cause;
      if (error) past.stopped.set(span, { error, seq });
      else wentOn.set(span, seq);
      if (!error) past.stopped.delete(span);
      if (error && parentOf(span) === '') hasFailed = !PAUSES.has(error.code);
    }
  }

  for (const [index, entry] of entries.entries()) {
    const seq = index + 1;
    if ('resumed' in entry) endAttempt();
    if ('event' in entry) follow(entry.event, seq);
    const answer = answerIn(entry);
    if (answer) past.answers.set(keyOf(answer, answer.question), { ...answer, seq });
  }
  if (purpose === 'resume') endAttempt();
  return past;
}
