import { ensureConsent } from '../catalog/consent.ts';
import { MusterError } from '../core/errors.ts';
import type { RunEvent } from '../core/events.ts';
import type { Host } from '../core/host.ts';
import type { RunInput } from '../core/input.ts';
import type { Message } from '../core/message.ts';
import type { Plan } from '../core/plan.ts';
import { runPlan, type FinishedRun, type RunRequest } from '../engine/run-plan.ts';
import { CancelScope } from '../hosts/local/cancel-scope.ts';
import { createLocalHost, type Approve } from '../hosts/local/local-host.ts';
import type { App } from './app.ts';

export interface RunOptions {
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  /** Decides on each call that writes or executes. Without it, such a call stops the run. */
  approve?: Approve;
  /** Decides whether an agent from an added registry may do what it asks to. Without it, the run stops. */
  agree?: (question: string) => Promise<boolean>;
  /** The earlier turns of a conversation. */
  history?: Message[];
  /** Stands between the engine and the world, to record calls or to answer them. */
  wrapHost?: (host: Host) => Host;
  start?: RunRequest['start'];
}

/** Sorts by time. It need not be secret, and `node:crypto` is slow to load. */
function newRunId(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 10).padEnd(8, '0')}`;
}

function nobodyToAsk(question: string): Promise<never> {
  const hint = 'Run it in a terminal to be asked, or pass --yes to agree.';
  return Promise.reject(new MusterError('needs_approval', question, { hint }));
}

export async function runLocally(
  app: App,
  plan: Plan,
  input: RunInput,
  options: RunOptions,
): Promise<FinishedRun> {
  const { signal, onEvent, approve, history, start, wrapHost: wrap, agree = nobodyToAsk } = options;
  await ensureConsent(app.workspace, plan, agree);

  const scope = new CancelScope();
  const cancel = (): void =>
    scope.cancel(
      signal?.reason instanceof MusterError ? signal.reason : new MusterError('cancelled', 'Cancelled.'),
    );
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);

  let hasEnded = false;
  // Work that a deadline cut off may still report, and nobody listens by then.
  const emit = (event: RunEvent): void => (hasEnded ? undefined : onEvent?.(event));
  const { models, toolbox } = app;
  const host = createLocalHost(
    { plan, models, toolbox, attachments: input.attachments, emit, approve, wrap },
    scope,
  );
  try {
    return await runPlan(plan, host, { id: newRunId(), input, history, start });
  } finally {
    hasEnded = true;
    signal?.removeEventListener('abort', cancel);
  }
}
