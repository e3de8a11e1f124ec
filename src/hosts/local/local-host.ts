import type { JsonObject } from '../../core/json.ts';
import { createRedactor, redactedJson } from '../../core/secrets/redactor.ts';
import { revealInvisible } from '../../core/text.ts';
import { PARSERS } from '../../parsers/parsers.ts';
import { setMaxListeners } from 'node:events';
import type { Approve } from '../../core/approval.ts';
import { MusterError } from '../../core/errors.ts';
import type { RunEvent, Span } from '../../core/events.ts';
import type { Host } from '../../core/host.ts';
import type { Attachment } from '../../core/input.ts';
import type { Delta } from '../../core/model.ts';
import { agentOf, type Plan } from '../../core/plan.ts';
import type { Models } from '../../models/models.ts';
import type { Toolbox } from '../../tools/calling/toolbox.ts';
import type { CancelScope } from './cancel-scope.ts';

export interface LocalRun {
  plan: Plan;
  models: Models;
  toolbox: Toolbox;
  attachments: Attachment[];
  emit(event: RunEvent): void;
  /** Absent when there is nobody to ask. */
  approve?: Approve;
  /** Applied to this host and to each that `withDeadline` makes from it. */
  wrap?: (host: Host) => Host;
}

const MAX_SHOWN_ARGUMENTS = 1000;

/** Long ones are left out and not cut: later redaction would not recognise half of a secret. */
function noteOn(args: JsonObject): string | undefined {
  const shown = revealInvisible(redactedJson(args, createRedactor([], 'likely')));
  return shown.length <= MAX_SHOWN_ARGUMENTS ? `Its arguments: ${shown}\n` : undefined;
}

function eventOf(delta: Delta, span: Span, final: boolean): RunEvent {
  return delta.type === 'text'
    ? { type: 'text_delta', span, text: delta.text, final }
    : { type: 'model_retried', span, reason: delta.reason };
}

/** The host that does everything in this process. */
export function createLocalHost(run: LocalRun, scope: CancelScope): Host {
  const { plan, models, toolbox, attachments } = run;
  const { signal } = scope;
  setMaxListeners(0, signal);

  /** Nothing starts after a cancellation, and whatever it interrupts fails with its reason. */
  async function unlessCancelled<T>(work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    }
  }

  const host: Host = {
    signal,
    parsers: PARSERS,
    describeModel: (_span, choices) =>
      unlessCancelled(async () => (await models.open(choices, signal)).traits),
    callModel: (span, { choices, request, steering, final }) =>
      unlessCancelled(async () => {
        const model = await models.open(choices, signal);
        return model.generate(
          steering ? { ...request, steering } : request,
          (delta) => run.emit(eventOf(delta, span, final)),
          signal,
        );
      }),
    nearness: (_span, text, topics) => unlessCancelled(() => models.nearness(text, topics, signal)),
    listTools: (_span, agent) => unlessCancelled(() => toolbox.list(agentOf(plan, agent), signal)),
    callTool: (_span, { agent, tool, args }) =>
      unlessCancelled(() => toolbox.call(agentOf(plan, agent), tool, args, { signal, attachments })),
    approve: (span, { agent: id, tool, args }) =>
      unlessCancelled(async () => {
        const agent = agentOf(plan, id).name;
        const { approve } = run;
        if (approve) return scope.offTheClock(() => approve({ span, agent, tool, args }, signal));
        throw new MusterError('needs_approval', `${agent} wants to call ${tool}, which needs approval.`, {
          remedy: {
            action: 'approve',
            note: noteOn(args),
          },
        });
      }),
    withDeadline: (_span, seconds, expired, work) =>
      scope.within(seconds, expired, (inner) => work(createLocalHost(run, inner))),
    emit: (event) => run.emit(event),
    now: () => Date.now(),
  };
  return run.wrap?.(host) ?? host;
}
