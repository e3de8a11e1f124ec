import { priced } from '../../core/cost.ts';
import { parsersFor } from '../../parsers/parsers.ts';
import type { LocalParts } from './parts.ts';
import { admit } from '../admit.ts';
import { newRunId, type RunOptions } from '../runner.ts';
import { MusterError } from '../../core/errors.ts';
import type { RunEvent, FinishedRun } from '../../core/events.ts';
import type { RunInput } from '../../core/input.ts';
import { agentOf, denyRulesOf, type Plan } from '../../core/plan.ts';
import { runPlan } from '../../engine/run-plan.ts';
import type { RunTrace } from '../../history/otel/tracer.ts';
import { CancelScope } from '../../hosts/local/cancel-scope.ts';
import { createLocalHost } from '../../hosts/local/local-host.ts';
import type { RunWriter } from '../../history/run-log.ts';

/** Runs the engine on a local host, with no more than the options ask for. */
export async function execute(
  { models, toolbox, settings }: LocalParts,
  plan: Plan,
  input: RunInput,
  {
    id = newRunId(),
    signal,
    onEvent,
    allow = [],
    approve,
    history,
    outputSchema,
    start,
    wrapHost: wrap,
  }: RunOptions,
  stopped?: AbortSignal,
): Promise<FinishedRun> {
  const parsers = await parsersFor([...denyRulesOf(plan), ...allow]);
  const scope = new CancelScope();
  const cancel = (): void =>
    scope.cancel(
      signal?.reason instanceof MusterError ? signal.reason : new MusterError('cancelled', 'Cancelled.'),
    );
  if (signal?.aborted || stopped?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  stopped?.addEventListener('abort', cancel);

  let hasEnded = false;
  // Work that a deadline cut off may still report, and nobody listens by then.
  const emit = (event: RunEvent): void => (hasEnded ? undefined : onEvent?.(event));
  const host = createLocalHost(
    { plan, models, toolbox, attachments: input.attachments, emit, allow, approve, parsers, wrap },
    scope,
  );
  try {
    return priced(await runPlan(plan, host, { id, input, history, outputSchema, start }), settings.prices);
  } finally {
    hasEnded = true;
    signal?.removeEventListener('abort', cancel);
  }
}

/** Runs with the history and the tracer listening. Nobody hears an event that `isOld`. */
export async function executeObserved(
  parts: LocalParts,
  plan: Plan,
  input: RunInput,
  options: RunOptions,
  [recording, trace]: readonly [RunWriter | undefined, RunTrace | undefined],
  isOld?: (event: RunEvent) => boolean,
): Promise<FinishedRun> {
  const observed: RunOptions = {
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
  };
  const finished = await execute(parts, plan, input, observed, recording?.stopped);
  trace?.end();
  const waiting = await recording?.finish(finished);
  return waiting?.length ? { ...finished, waiting_for: waiting } : finished;
}

export async function runLocally(
  parts: LocalParts,
  given: Plan,
  input: RunInput,
  options: RunOptions,
): Promise<FinishedRun> {
  const { id = newRunId(), record = true, history, mcp, allow, mustRecord, isFollowed } = options;
  const plan = await admit(parts.workspace, given, options);
  const { cwd, project } = parts.workspace;
  const { model, allowPrivateNetwork } = parts.options;
  const setup = {
    input,
    history,
    cwd,
    project,
    model,
    allowPrivateNetwork,
    allow,
    mustRecord,
    isFollowed,
    mcp,
    outputSchema: options.outputSchema,
    codeTools: parts.options.codeTools?.map(({ name }) => name),
    inCode: options.start && true,
  };
  const recording =
    record && parts.history.isOn
      ? await parts.history.begin(plan, { id, agent: agentOf(plan).name, setup, follows: options.follows })
      : undefined;
  const trace = await parts.history.trace(id, input, plan);
  return executeObserved(parts, plan, input, { ...options, id }, [recording, trace]);
}
