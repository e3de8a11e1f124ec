import { ensureConsent } from '../catalog/consent.ts';
import { MusterError } from '../core/errors.ts';
import type { RunEvent } from '../core/events.ts';
import type { Host } from '../core/host.ts';
import type { RunInput } from '../core/input.ts';
import type { Message } from '../core/message.ts';
import { agentOf, type Plan } from '../core/plan.ts';
import { runPlan, type FinishedRun, type RunRequest } from '../engine/run-plan.ts';
import type { RunTrace } from '../history/otel/tracer.ts';
import { CancelScope } from '../hosts/local/cancel-scope.ts';
import { createLocalHost } from '../hosts/local/local-host.ts';
import type { App } from './app.ts';
import type { Recording } from './history.ts';
import type { CallOptions } from './options.ts';

export interface RunOptions extends Omit<CallOptions, 'files'> {
  /** Default: a new one. An id that is in the history is refused. */
  id?: string;
  /** False leaves the agents' MCP servers off. */
  mcp?: boolean;
  /** The earlier turns of a conversation. */
  history?: Message[];
  /** Stands between the engine and the world, to record calls or to answer them. */
  wrapHost?: (host: Host) => Host;
  start?: RunRequest['start'];
}

/** Sorts by time. It need not be secret. */
export function newRunId(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 10).padEnd(8, '0')}`;
}

function nobodyToAsk(question: string): Promise<never> {
  const hint = 'Run it in a terminal to be asked, or pass --yes to agree.';
  return Promise.reject(new MusterError('needs_approval', question, { hint }));
}

/** The plan as it will run, once the user has agreed to it. */
export async function admit(app: App, plan: Plan, { mcp, agree = nobodyToAsk }: RunOptions): Promise<Plan> {
  const withoutServers = (): Plan['agents'] =>
    Object.fromEntries(
      Object.entries(plan.agents).map(([id, agent]) => [
        id,
        agent.kind === 'agent' ? { ...agent, mcpServers: {} } : agent,
      ]),
    );
  const admitted = mcp === false ? { ...plan, agents: withoutServers() } : plan;
  await ensureConsent(app.workspace, admitted, agree);
  return admitted;
}

/** Runs the engine on a local host, with no more than the options ask for. */
export async function execute(
  { models, toolbox }: App,
  plan: Plan,
  input: RunInput,
  { id = newRunId(), signal, onEvent, approve, history, start, wrapHost: wrap }: RunOptions,
): Promise<FinishedRun> {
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
  const host = createLocalHost(
    { plan, models, toolbox, attachments: input.attachments, emit, approve, wrap },
    scope,
  );
  try {
    return await runPlan(plan, host, { id, input, history, start });
  } finally {
    hasEnded = true;
    signal?.removeEventListener('abort', cancel);
  }
}

/** Runs with the history and the tracer listening. Nobody hears an event that `isOld`. */
export async function executeObserved(
  app: App,
  plan: Plan,
  input: RunInput,
  options: RunOptions,
  [recording, trace]: readonly [Recording | undefined, RunTrace | undefined],
  isOld?: (event: RunEvent) => boolean,
): Promise<FinishedRun> {
  const finished = await execute(app, plan, input, {
    ...options,
    wrapHost(given) {
      const host = options.wrapHost?.(given) ?? given;
      return recording?.wrap(host) ?? host;
    },
    onEvent(event) {
      if (isOld?.(event)) return;
      recording?.onEvent(event);
      trace?.onEvent(event);
      options.onEvent?.(event);
    },
  });
  trace?.end();
  await recording?.finish(finished);
  return finished;
}

export async function runLocally(
  app: App,
  given: Plan,
  input: RunInput,
  options: RunOptions,
): Promise<FinishedRun> {
  const { id = newRunId(), record = true, history, mcp } = options;
  const plan = await admit(app, given, options);
  const { cwd, project } = app.workspace;
  const { model, allowPrivateNetwork } = app.options;
  const setup = {
    input,
    history,
    cwd,
    project,
    model,
    allowPrivateNetwork,
    mcp,
    inCode: options.start && true,
  };
  const recording =
    record && app.history.isOn
      ? await app.history.begin(plan, { id, agent: agentOf(plan).name, setup })
      : undefined;
  const trace = await app.history.trace(id, input, plan);
  return executeObserved(app, plan, input, { ...options, id }, [recording, trace]);
}
