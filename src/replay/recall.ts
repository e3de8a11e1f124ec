// Hosts that answer from a run's past: one for as long as it can, one for nothing else.
import type { Identify } from '../identity/calls.ts';
import { lineageOf, parentOf, type StoredAnswer } from './entries.ts';
import { REDACTED } from '../core/secrets/names.ts';
import { errorFromData, MusterError } from '../core/errors.ts';
import type { RunEvent, Span } from '../core/events.ts';
import type { Host, ToolUse } from '../core/host.ts';
import { interceptHost, type HostCall } from '../core/intercept.ts';
import type { ModelTraits } from '../core/model.ts';
import type { ToolResult } from '../core/tool.ts';
import { keyOf, type Effect, type Past } from './past.ts';
import { isAboutSetup } from './recorder.ts';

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
function recall(past: Past, call: HostCall, identity: string): Outcome | 'changed' | undefined {
  const answer = past.answers.get(keyOf(call, identity));
  if (answer && answer.question !== identity) return 'changed';
  const stop = lineageOf(call.span)
    .map((span) => past.stopped.get(span))
    .find(Boolean);
  const cameTooLate = answer && stop && answer.seq > stop.seq && !isAboutSetup(call);
  return cameTooLate ? stop : (answer ?? stop);
}

function hasResult({ answers }: Past, span: Span, identity: string): boolean {
  return answers.get(`callTool ${span}`)?.question === identity;
}

function identityOfEffect({ span, tool, args }: Effect, identify: Identify): string {
  return identify({ method: 'callTool', span, args: [{ agent: '', tool, args, readOnly: false }] });
}

/** For each identity of a call with effects, the spans at which such a call was started. */
function startedEffects({ effects }: Past, identify: Identify): Map<string, Set<Span>> {
  const started = new Map<string, Set<Span>>();
  for (const effect of effects) {
    const identity = identityOfEffect(effect, identify);
    started.set(identity, (started.get(identity) ?? new Set<Span>()).add(effect.span));
  }
  return started;
}

/** Gives only recorded answers. A call that has none, or that is not the recorded one, fails with `gapAt`. */
export function createReplay(
  past: Past,
  identify: Identify,
  gapAt: (span: Span, hasChanged: boolean) => MusterError,
): (host: Host) => Host {
  const started = startedEffects(past, identify);
  return (host) =>
    interceptHost(host, async (call) => {
      host.signal?.throwIfAborted();
      const { method, span } = call;
      const identity = identify(call);
      // An approval that was given shows in its call.
      if (method === 'approve' && (started.get(identity)?.has(span) || hasResult(past, span, identity)))
        return true;
      const outcome = recall(past, call, identity);
      if (typeof outcome === 'object') return give(outcome);
      throw gapAt(span, outcome === 'changed');
    });
}

export interface Resumption {
  /** `record` stands where it hears only the answers that are new, such as that of a skipped call. */
  wrap(host: Host, record?: (host: Host) => Host): Host;
  /** Whether an event tells only of what an earlier attempt already did. */
  isOld: (event: RunEvent) => boolean;
}

/** Gives the recorded answers, and lets every other call through. */
export function createResumption(past: Past, identify: Identify, doubt: Doubt): Resumption {
  /** Once a call has changed, the run is on another path, and spans no longer name the same calls. */
  let hasDiverged = false;
  const reused = new Set<Span>();
  const declinedBefore = new Set<Span>();
  const hidden = new Set<Span>();
  const weighed = new Set<Span>();
  const standIns = new Map<Span, ToolResult>();
  const started = startedEffects(past, identify);

  /**
   * Gives whether the user had to decide. An earlier start of the same call counts wherever it was, unless
   * this attempt has accounted for it.
   */
  async function askIfInDoubt(span: Span, use: ToolUse, identity: string): Promise<boolean> {
    weighed.add(span);
    const earlier = started.get(identity);
    if (!earlier?.size) return false;
    earlier.delete(span);
    if ((await doubt(span, use)) === 'skip') standIns.set(span, SKIPPED);
    return true;
  }

  async function answer(call: HostCall, proceed: () => Promise<unknown>): Promise<unknown> {
    // The model may be another now, and servers have to be started.
    if (isAboutSetup(call)) return proceed();
    const { span } = call;
    const identity = identify(call);
    if (hasResult(past, span, identity)) {
      started.get(identity)?.delete(span);
      if (call.method === 'approve') return true;
    }
    const outcome = recall(past, call, identity);
    if (outcome === 'changed') {
      hasDiverged = true;
      past.stopped.clear();
    } else if (outcome) {
      (call.method === 'approve' ? declinedBefore : reused).add(span);
      return give(outcome);
    }
    if (call.method !== 'approve' && call.method !== 'callTool') return proceed();

    const [use] = call.args;
    if (reused.has(parentOf(span)) && JSON.stringify(use.args).includes(REDACTED))
      standIns.set(span, HELD_A_SECRET);
    if (call.method === 'approve')
      return (await askIfInDoubt(span, use, identity)) || standIns.has(span) || proceed();
    // A remote agent's call has effects, and no approval before it.
    if (!use.readOnly && !weighed.has(span)) await askIfInDoubt(span, use, identity);
    return proceed();
  }

  /** A run that took the replies of a weak writer goes on taking them, or its recorded ones would be dropped. */
  function asInThePast(call: HostCall, traits: ModelTraits): ModelTraits {
    const recorded = past.answers.get(keyOf(call, identify(call)))?.value as ModelTraits | undefined;
    return recorded?.name === traits.name
      ? { ...traits, weakWriter: recorded.weakWriter, summarises: recorded.summarises }
      : traits;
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
      if (type === 'tool_declined') return declinedBefore.has(span);
      if (type === 'model_finished' || type === 'tool_finished') return hidden.has(span) && reused.has(span);
      const isOld =
        event.type === 'tool_started'
          ? hasResult(past, span, identityOfEffect(event, identify))
          : type === 'model_started' && !hasDiverged && past.answers.has(`callModel ${span}`);
      if (isOld) hidden.add(span);
      return isOld;
    },
  };
}
