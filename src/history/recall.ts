// Hosts that answer from a run's past: one for as long as it can, one for nothing else.
import { errorFromData, MusterError } from '../core/errors.ts';
import type { RunEvent, Span } from '../core/events.ts';
import type { Host, ToolUse } from '../core/host.ts';
import { interceptHost, type HostCall } from '../core/intercept.ts';
import type { ModelTraits } from '../core/model.ts';
import { REDACTED } from '../core/secrets.ts';
import type { ToolResult } from '../core/tool.ts';
import { keyOf, type Effect, type Past } from './past.ts';
import { isAboutSetup } from './recorder.ts';
import { lineageOf, parentOf, type StoredAnswer } from './records.ts';

type QuestionOf = (call: HostCall) => string;
type Outcome = Pick<StoredAnswer, 'value' | 'error'>;

/** What to do with a call that may already have had its effect. */
export type Doubt = (span: Span, use: ToolUse) => Promise<'repeat' | 'skip'>;

const SKIPPED: ToolResult = {
  text: 'This call was started before an interruption, and the user chose not to repeat it. It may have taken effect, and its result is unknown. Do not call it again.',
  isError: true,
};
const HELD_A_SECRET: ToolResult = {
  text: 'This call did not run: its arguments held a secret, which was lost when the run was interrupted. Get the value again, and repeat the call.',
  isError: true,
};

function give({ value, error }: Outcome): unknown {
  if (error) throw errorFromData(error);
  return value;
}

/** The recorded answer, or the deadline or failure that came in its place. */
function recall(past: Past, call: HostCall, question: string): Outcome | 'changed' | undefined {
  const answer = past.answers.get(keyOf(call, question));
  if (answer && answer.question !== question) return 'changed';
  const stop = lineageOf(call.span)
    .map((span) => past.stopped.get(span))
    .find(Boolean);
  const cameTooLate = answer && stop && answer.seq > stop.seq && !isAboutSetup(call);
  return cameTooLate ? stop : (answer ?? stop);
}

function questionOfTool({ span, tool, args }: Effect, questionOf: QuestionOf): string {
  return questionOf({ method: 'callTool', span, args: [{ agent: '', tool, args, readOnly: false }] });
}

/** For each question put to a tool with effects, the spans at which such a call was started. */
function startedEffects({ effects }: Past, questionOf: QuestionOf): Map<string, Set<Span>> {
  const started = new Map<string, Set<Span>>();
  for (const effect of effects) {
    const question = questionOfTool(effect, questionOf);
    started.set(question, (started.get(question) ?? new Set<Span>()).add(effect.span));
  }
  return started;
}

/** Gives only recorded answers. `onGap` hears of each question that has none. */
export function createReplay(
  past: Past,
  questionOf: QuestionOf,
  onGap: (error: MusterError) => void,
): (host: Host) => Host {
  const started = startedEffects(past, questionOf);
  return (host) =>
    interceptHost(host, async (call) => {
      host.signal?.throwIfAborted();
      const question = questionOf(call);
      if (call.method === 'approve' && started.get(question)?.has(call.span)) return true;
      const outcome = recall(past, call, question);
      if (typeof outcome === 'object') return give(outcome);
      const problem = outcome ? 'asks something else than the run did' : 'goes further than the record';
      const error = new MusterError('replay_diverged', `At ${call.span}, the replay ${problem}.`, {
        hint: 'A run that was interrupted can be resumed. One recorded by another version of Muster may not replay.',
      });
      onGap(error);
      throw error;
    });
}

export interface Resumption {
  /** `record` stands where it hears only the answers that are new, such as that of a skipped call. */
  wrap(host: Host, record?: (host: Host) => Host): Host;
  /** Whether an event tells only of what an earlier attempt already did. */
  isOld: (event: RunEvent) => boolean;
}

/** Gives the recorded answers, and lets every other question through. */
export function createResumption(past: Past, questionOf: QuestionOf, doubt: Doubt): Resumption {
  /** Once a question has changed, the run is on another path, and spans no longer name the same calls. */
  let hasDiverged = false;
  const reused = new Set<Span>();
  const hidden = new Set<Span>();
  const weighed = new Set<Span>();
  const standIns = new Map<Span, ToolResult>();
  const started = startedEffects(past, questionOf);
  const hasResult = (span: Span, question: string): boolean =>
    past.answers.get(`callTool ${span}`)?.question === question;

  /**
   * Gives whether the user had to decide. An earlier start of the same call counts wherever it was, unless
   * this attempt has accounted for it.
   */
  async function askIfInDoubt(span: Span, use: ToolUse, question: string): Promise<boolean> {
    weighed.add(span);
    const earlier = started.get(question);
    if (!earlier?.size) return false;
    earlier.delete(span);
    if ((await doubt(span, use)) === 'skip') standIns.set(span, SKIPPED);
    return true;
  }

  async function answer(call: HostCall, proceed: () => Promise<unknown>): Promise<unknown> {
    // The model may be another now, and servers have to be started.
    if (isAboutSetup(call)) return proceed();
    const { span } = call;
    const question = questionOf(call);
    if (hasResult(span, question)) {
      started.get(question)?.delete(span);
      if (call.method === 'approve') return true;
    }
    const outcome = recall(past, call, question);
    if (outcome === 'changed') {
      hasDiverged = true;
      past.stopped.clear();
    } else if (outcome) {
      if (call.method !== 'approve') reused.add(span);
      return give(outcome);
    }
    if (call.method !== 'approve' && call.method !== 'callTool') return proceed();

    const [use] = call.args;
    if (reused.has(parentOf(span)) && JSON.stringify(use.args).includes(REDACTED))
      standIns.set(span, HELD_A_SECRET);
    if (call.method === 'approve')
      return (await askIfInDoubt(span, use, question)) || standIns.has(span) || proceed();
    // A remote agent's call has effects, and no approval before it.
    if (!use.readOnly && !weighed.has(span)) await askIfInDoubt(span, use, question);
    return proceed();
  }

  /** A run that took the replies of a weak writer goes on taking them, or its recorded ones would be dropped. */
  function asInThePast(call: HostCall, traits: ModelTraits): ModelTraits {
    const recorded = past.answers.get(keyOf(call, questionOf(call)))?.value as ModelTraits | undefined;
    return recorded?.name === traits.name ? { ...traits, weakWriter: recorded.weakWriter } : traits;
  }

  const withStandIns = (host: Host): Host =>
    interceptHost(host, async (call, proceed) => {
      if (call.method === 'describeModel') return asInThePast(call, (await proceed()) as ModelTraits);
      return (call.method === 'callTool' && standIns.get(call.span)) || proceed();
    });

  return {
    wrap: (host, record = (inner) => inner) => interceptHost(record(withStandIns(host)), answer),
    isOld(event) {
      const { type, span } = event;
      if (type === 'model_finished' || type === 'tool_finished') return hidden.has(span) && reused.has(span);
      const isOld =
        event.type === 'tool_started'
          ? hasResult(span, questionOfTool(event, questionOf))
          : type === 'model_started' && !hasDiverged && past.answers.has(`callModel ${span}`);
      if (isOld) hidden.add(span);
      return isOld;
    },
  };
}
