import { publicError } from '../errors.ts';
import type { ServerParts } from './parts.ts';
import { newRunId, type RunOptions } from '../../runners/runner.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import { mapTexts } from '../../core/json.ts';
import { MusterError, toMusterError, type ErrorData } from '../../core/errors.ts';
import type { RunEvent, RunResult } from '../../core/events.ts';
import { isPanelOutput } from '../../core/findings.ts';
import type { Attachment, RunInput } from '../../core/input.ts';
import type { Message } from '../../core/message.ts';
import { agentOf, type Plan } from '../../core/plan.ts';
import { runNotFound } from '../../history/queries.ts';
import type { PreparedRun, RunHooks, RunRequest } from '../services.ts';
import { fitToPlan } from '../../runners/attachments.ts';
import type { ServedAgents } from './agents.ts';
import type { Uploads } from './uploads.ts';

export interface RunContext {
  parts: ServerParts;
  agents: ServedAgents;
  uploads: Uploads;
  redact: Redact;
  /** The operator's standing answers, which leave nothing to ask a caller. */
  approvals: Pick<RunOptions, 'approve' | 'agree'>;
  /** Aborts when the server is told to stop. */
  stopping: AbortSignal;
}

function shownError(error: ErrorData, redact: Redact): ErrorData {
  return { ...publicError(error, redact), retryable: error.retryable };
}

/** The answer goes out as the model wrote it. A panel's holds its members' errors too. */
function shownOutput(output: unknown, redact: Redact): unknown {
  return isPanelOutput(output) ? mapTexts(output, redact) : output;
}

function shownEvent(event: RunEvent, redact: Redact): RunEvent {
  if (event.type === 'text_delta') return event;
  if (event.type !== 'agent_finished') return mapTexts(event, redact);
  return {
    ...event,
    output: shownOutput(event.output, redact),
    error: event.error && shownError(event.error, redact),
  };
}

/** The conversation so far, and those of its files that only tools have read. */
async function earlierTurn(
  { parts, uploads }: RunContext,
  plan: Plan,
  id: string,
): Promise<{ history: Message[]; attachments: Attachment[] }> {
  const run = await parts.history.get(id);
  if (run?.agent !== agentOf(plan).name) throw runNotFound(id);
  if (run.status === 'running') {
    throw new MusterError('already_exists', `The run ${id} is still running.`, {
      hint: 'Wait for its answer, or cancel it.',
    });
  }
  return {
    history: await parts.history.conversation(id),
    attachments: run.setup.input.attachments.filter((file) => file.text === undefined && uploads.holds(file)),
  };
}

async function carryOut(
  { parts, approvals, redact: redactKnown }: RunContext,
  plan: Plan,
  input: RunInput,
  { id, history }: { id: string; history?: Message[] },
  { signal, onEvent, asker }: RunHooks,
): Promise<RunResult> {
  const safe = parts.history.safe(plan);
  const redact: Redact = (text) => safe.redact(redactKnown(text));
  try {
    const { messages: _conversation, ...result } = await parts.run(plan, input, {
      id,
      history,
      signal,
      approve: approvals.approve ?? asker?.approve,
      agree: approvals.agree ?? asker?.agree,
      onEvent: (event) => onEvent(shownEvent(event, redact)),
    });
    const { output, warnings, error } = result;
    return {
      ...result,
      output: shownOutput(output, redact),
      warnings: warnings.map(redact),
      error: error && shownError(error, redact),
    };
  } catch (thrown) {
    // It did not get as far as the engine, most likely for want of consent.
    const error = shownError(toMusterError(thrown), redact);
    return {
      run_id: id,
      agent: agentOf(plan).name,
      status: error.code === 'cancelled' ? 'cancelled' : 'failed',
      output: null,
      delegated_to: [],
      usage: { input_tokens: 0, output_tokens: 0 },
      warnings: [],
      error,
    };
  }
}

export async function prepareRun(context: RunContext, request: RunRequest): Promise<PreparedRun> {
  const { parts, agents, uploads, stopping } = context;
  const { id = newRunId(), input: text = '', files = [], follows } = request;
  const plan = await agents.plan(request.agent);
  if (text.trim() === '' && files.length === 0) {
    throw new MusterError('invalid_input', `There is no input for ${request.agent}.`, {
      hint: 'Send some text, or a file.',
    });
  }
  const earlier = follows === undefined ? undefined : await earlierTurn(context, plan, follows);
  let attachments: Attachment[];
  try {
    const saved = await uploads.save(id, files);
    const kept = earlier?.attachments.filter(({ name }) => !saved.some((file) => file.name === name)) ?? [];
    attachments = fitToPlan(plan, [...kept, ...saved], parts.workspace);
  } catch (error) {
    await uploads.remove(id);
    throw error;
  }
  return {
    id,
    agent: agentOf(plan).name,
    async start(hooks) {
      const history = earlier?.history ?? request.history;
      const result = await carryOut(context, plan, { text, attachments }, { id, history }, hooks);
      const isToBeResumed = stopping.aborted && result.status === 'cancelled';
      if (!isToBeResumed) await uploads.release(id, files);
      return result;
    },
  };
}
