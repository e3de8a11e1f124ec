// A run as an A2A task: the task's id is the run's, and the answer is its one artifact.
import { randomUUID } from 'node:crypto';
import { StreamResponse, Task, type Message } from '@a2a-js/sdk';
import { ContentTypeNotSupportedError } from '@a2a-js/sdk/errors';
import type { RunResult } from '../../core/events.ts';
import { asText, type JsonObject } from '../../core/json.ts';
import type { RunState, RunStatus, Upload } from '../api-types.ts';
import { errorText } from '../errors.ts';
import { progressOf } from '../runs/progress.ts';
import type { Run } from '../runs/run.ts';
import type { Services } from '../services.ts';

const STATES: Record<RunStatus, string> = {
  queued: 'TASK_STATE_SUBMITTED',
  running: 'TASK_STATE_WORKING',
  completed: 'TASK_STATE_COMPLETED',
  failed: 'TASK_STATE_FAILED',
  interrupted: 'TASK_STATE_FAILED',
  cancelled: 'TASK_STATE_CANCELED',
};

export function inputOf({ parts }: Message): { input: string; files: Upload[] } {
  const texts: string[] = [];
  const files: Upload[] = [];
  for (const { content, filename } of parts) {
    if (content?.$case === 'url')
      throw new ContentTypeNotSupportedError('This server opens no address for a caller. Send the bytes.');
    if (content?.$case === 'raw') {
      const name = filename || `file-${files.length + 1}`;
      files.push({ name, content: content.value.toString('base64'), encoding: 'base64' });
    } else if (content) {
      texts.push(asText(content.value));
    }
  }
  return { input: texts.join('\n\n'), files };
}

function statusOf(
  ids: { taskId: string; contextId: string },
  status: RunStatus,
  remark: string | undefined,
): JsonObject {
  const message = remark && {
    ...ids,
    messageId: randomUUID(),
    role: 'ROLE_AGENT',
    parts: [{ text: remark }],
  };
  return { state: STATES[status], message, timestamp: new Date().toISOString() };
}

function answerArtifact(text: string): JsonObject {
  return { artifactId: 'answer', name: 'answer', parts: [{ text }] };
}

export function taskOf(state: Omit<RunState, 'approvals'>, contextId: string, { textOf }: Services): Task {
  const { run_id: id, status, error } = state;
  return Task.fromJSON({
    id,
    contextId,
    status: statusOf({ taskId: id, contextId }, status, error && errorText(error)),
    artifacts: status === 'completed' ? [answerArtifact(textOf(state as RunResult))] : [],
  });
}

/** Unlike an OpenAI stream, this one can take text back: an update that does not append replaces the artifact. */
export async function* updatesOf(
  run: Run,
  contextId: string,
  services: Services,
  signal: AbortSignal,
): AsyncGenerator<StreamResponse, void> {
  const ids = { taskId: run.id, contextId };
  const status = (next: RunStatus, remark: string | undefined): StreamResponse =>
    StreamResponse.fromJSON({ statusUpdate: { ...ids, status: statusOf(ids, next, remark) } });
  const text = (piece: string, append: boolean, lastChunk: boolean): StreamResponse =>
    StreamResponse.fromJSON({
      artifactUpdate: { ...ids, artifact: answerArtifact(piece), append, lastChunk },
    });

  // A run that has ended by now is shown as working, since a client stops at an ending and its events follow.
  const now = run.state.status === 'queued' ? 'queued' : 'running';
  const opening = taskOf({ ...run.state, status: now, error: undefined }, contextId, services);
  yield { payload: { $case: 'task', value: opening } };
  let sent = '';
  for await (const event of run.events(signal)) {
    if (event.type === 'model_started' || event.type === 'model_retried') sent = '';
    const progress = progressOf(event);
    if (progress) yield status('running', progress);
    if (event.type !== 'text_delta' || !event.final) continue;
    yield text(event.text, sent !== '', false);
    sent += event.text;
  }
  if (signal.aborted) return;
  const result = await run.finished;
  const answer = services.textOf(result);
  const goesOn = sent !== '' && answer.startsWith(sent);
  if (!result.error) yield text(goesOn ? answer.slice(sent.length) : answer, goesOn, true);
  yield status(result.status, result.error && errorText(result.error));
}
