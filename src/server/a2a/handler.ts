import { AgentCard, type SendMessageRequest, type Task } from '@a2a-js/sdk';
import {
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import { toMusterError } from '../../core/errors.ts';
import type { RunState } from '../api-types.ts';
import { errorText, publicError } from '../errors.ts';
import type { Run } from '../runs/run.ts';
import type { Runs } from '../runs/runs.ts';
import type { Services } from '../services.ts';
import type { Contexts } from './contexts.ts';
import { inputOf, taskOf, updatesOf } from './task.ts';

const MAX_CONTEXT_ID = 200;

export interface Exchange {
  services: Services;
  runs: Runs;
  contexts: Contexts;
  /** The agent that a message is for, given the one that its metadata names. */
  agentFor(named: unknown): Promise<string>;
  /** Aborts when the caller goes away. */
  signal: AbortSignal;
  /** Hears that the server is full, which JSON-RPC has no code for. */
  onBusy(error: unknown): void;
}

const unsupported = (): Promise<never> => Promise.reject(new UnsupportedOperationError());
const noPush = (): Promise<never> => Promise.reject(new PushNotificationNotSupportedError());

/** Answers one request. The SDK reads and writes the wire format of either version around it. */
export function createHandler(exchange: Exchange): A2ARequestHandler {
  const { services, runs, contexts, signal } = exchange;

  function translate(thrown: unknown): never {
    const error = toMusterError(thrown);
    if (error.code === 'rate_limited') exchange.onBusy(error);
    const text = errorText(publicError(error, services.redact));
    throw ['invalid_input', 'agent_not_found'].includes(error.code)
      ? new RequestMalformedError(text)
      : new Error(text);
  }

  async function start({ message, metadata }: SendMessageRequest, whileHeard: boolean): Promise<Run> {
    if (!message || message.contextId.length > MAX_CONTEXT_ID)
      throw new RequestMalformedError(
        `Send a message, with a contextId of at most ${MAX_CONTEXT_ID} characters.`,
      );
    if (message.taskId) {
      await stateOf(message.taskId);
      throw new UnsupportedOperationError('A task takes one message. Go on by its contextId.');
    }
    const agent = await exchange.agentFor(message.metadata?.agent ?? metadata?.agent).catch(translate);
    const follows = services.info.history ? contexts.lastAnswered(agent, message.contextId) : undefined;
    const run = await runs
      .start({ agent, follows, ...inputOf(message) }, { signal: whileHeard ? signal : undefined })
      .catch(translate);
    contexts.started(run.id, message.contextId || run.id);
    void run.finished.then(({ error }) => error ?? contexts.answered(agent, run.id));
    return run;
  }

  const task = (state: Omit<RunState, 'approvals'>): Task =>
    taskOf(state, contexts.contextOf(state.run_id), services);

  async function stateOf(id: string): Promise<RunState> {
    const state = await runs.stateOf(id).catch(translate);
    if (!state) throw new TaskNotFoundError();
    return state;
  }

  function unfinished(id: string, { status }: RunState, refusal: Error): Run {
    const run = runs.find(id);
    if (run && (status === 'queued' || status === 'running')) return run;
    throw refusal;
  }

  return {
    async sendMessage(request) {
      const waits = !request.configuration?.returnImmediately;
      const run = await start(request, waits);
      return task(waits ? await run.finished : run.state);
    },
    async *sendMessageStream(request) {
      // The caller has the task's id, with which it may subscribe again or cancel.
      const run = await start(request, false);
      yield* updatesOf(run, contexts.contextOf(run.id), services, signal);
    },
    async *resubscribe({ id }) {
      const run = unfinished(id, await stateOf(id), new UnsupportedOperationError('The task has ended.'));
      yield* updatesOf(run, contexts.contextOf(id), services, signal);
    },
    getTask: async ({ id }) => task(await stateOf(id)),
    async cancelTask({ id }) {
      const state = await stateOf(id);
      if (state.status === 'cancelled') return task(state);
      const run = unfinished(id, state, new TaskNotCancelableError());
      run.cancel();
      return task(await run.finished);
    },
    // The whole card has a route of its own. A transport reads only this much of it.
    getAgentCard: async () => AgentCard.fromJSON({ capabilities: { streaming: true } }),
    getAuthenticatedExtendedAgentCard: unsupported,
    listTasks: unsupported,
    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}
