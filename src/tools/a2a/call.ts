// Sends one task to a remote A2A agent, of version 1.0 or 0.3, and waits for its answer.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SendMessageRequest, TaskState, type Task } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import type { HttpCall, ToolResult } from '../../core/tool.ts';
import type { Filling } from '../calling/template.ts';
import { connect } from './connect.ts';
import { resultOfMessage, resultOfTask } from './result.ts';

const FIRST_POLL_MS = 20;
const LONGEST_POLL_MS = 2000;
/** The wait after each poll in a row that fails. The task goes on whether or not a poll gets through. */
const FAULT_WAITS_MS = [250, 1000, 4000];
const CANCEL_WAIT_MS = 500;
const UNDER_WAY = new Set([TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING]);
const WAITS_FOR_CALLER = new Set([TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED]);

async function poll(client: Client, id: string, signal: AbortSignal): Promise<Task> {
  for (let faults = 0; ; faults++) {
    try {
      return await client.getTask({ tenant: '', id }, { signal });
    } catch (error) {
      const wait = FAULT_WAITS_MS[faults];
      const isGone = error instanceof Error && error.name === 'TaskNotFoundError';
      if (wait === undefined || isGone) throw error;
      await sleep(wait, undefined, { signal });
    }
  }
}

async function cancel(client: Client, id: string): Promise<void> {
  const soon = { signal: AbortSignal.timeout(CANCEL_WAIT_MS) };
  await client.cancelTask({ tenant: '', id, metadata: undefined }, soon).catch(() => {});
}

/** It asks for the task's id at once and then polls, so that it has the id to cancel by. */
export async function callRemoteAgent(
  call: HttpCall,
  filling: Filling,
  signal: AbortSignal,
): Promise<ToolResult> {
  const client = await connect(call, filling, signal);
  const request = SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: filling.args.task }] },
    configuration: { returnImmediately: true },
  });
  const reply = await client.sendMessage(request, { signal });
  if ('messageId' in reply) return resultOfMessage(reply);

  let task = reply;
  try {
    for (let wait = FIRST_POLL_MS; task.status && UNDER_WAY.has(task.status.state); wait *= 1.3) {
      await sleep(Math.min(wait, LONGEST_POLL_MS), undefined, { signal });
      task = await poll(client, reply.id, signal);
    }
  } catch (error) {
    await cancel(client, reply.id);
    throw error;
  }
  // The next delegation is a new task, so this one would wait for ever.
  if (task.status && WAITS_FOR_CALLER.has(task.status.state)) await cancel(client, reply.id);
  return resultOfTask(task);
}
