// Sends one task to a remote A2A agent, of version 1.0 or 0.3, and waits for its answer.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Role, SendMessageRequest, TaskState, type Message, type Part, type Task } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  type Client,
} from '@a2a-js/sdk/client';
import { asText } from '../../core/json.ts';
import type { HttpCall, ToolResult } from '../../core/tool.ts';
import type { Environment } from '../../core/variables.ts';
import { createFetch, readBody } from '../../system/http.ts';
import { buildRequest } from '../kinds/http-request.ts';
import { failure } from '../result.ts';
import type { Filling } from '../template.ts';

const CARD_PATH = '.well-known/agent-card.json';
const MAX_RESPONSE_BYTES = 16 * 1024 ** 2;
const FIRST_POLL_MS = 20;
const LONGEST_POLL_MS = 2000;
const CANCEL_WAIT_MS = 500;
const UNDER_WAY = new Set([TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING]);

/** A card may send its callers elsewhere. The headers go only to the origin that the file names. */
function fetchFor(
  origin: string,
  secret: Record<string, string>,
  env: Environment,
  signal: AbortSignal,
): typeof fetch {
  const send = createFetch(env);
  return async (address, init = {}) => {
    const url = new URL(address instanceof Request ? address.url : address);
    const headers = new Headers(init.headers);
    if (url.origin === origin) for (const [name, value] of Object.entries(secret)) headers.set(name, value);
    const response = await send(url, { ...init, headers, signal: init.signal ?? signal });
    return new Response(response.body && (await readBody(response.body, MAX_RESPONSE_BYTES)), response);
  };
}

function connect(call: HttpCall, filling: Filling, signal: AbortSignal): Promise<Client> {
  const { url, headers } = buildRequest(call, { ...filling, args: {}, parameters: {} });
  const options = {
    fetchImpl: fetchFor(url.origin, headers, filling.env, signal),
    legacyCompat: { enabled: true },
  };
  if (!url.pathname.endsWith('.json')) url.pathname = url.pathname.replace(/\/?$/, `/${CARD_PATH}`);
  return new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
    cardResolver: new DefaultAgentCardResolver(options),
  }).createFromUrl(url.href, '');
}

function textOf(parts: Part[] = []): string {
  return parts
    .map(({ content, filename }) =>
      content?.$case === 'raw' ? `[file ${filename}]` : asText(content?.value ?? ''),
    )
    .join('');
}

function resultOf({ status, artifacts, history }: Task): ToolResult {
  const remark = textOf(status?.message?.parts);
  const state = status?.state ?? TaskState.TASK_STATE_UNSPECIFIED;
  // A question back is an answer, as it is from a sub-agent here.
  if (state === TaskState.TASK_STATE_INPUT_REQUIRED && remark) return { text: remark };
  if (state !== TaskState.TASK_STATE_COMPLETED)
    return failure(`Its task ended as ${TaskState[state]}. ${remark}`.trim());
  const spoken = history.findLast(({ role }) => role === Role.ROLE_AGENT);
  const text = artifacts.map(({ parts }) => textOf(parts)).join('\n\n') || remark || textOf(spoken?.parts);
  return text.trim() ? { text } : failure('Its answer was empty.');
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
  const reply: Message | Task = await client.sendMessage(request, { signal });
  if ('messageId' in reply) return { text: textOf(reply.parts) };

  const which = { tenant: '', id: reply.id };
  let task = reply;
  try {
    for (let wait = FIRST_POLL_MS; task.status && UNDER_WAY.has(task.status.state); wait *= 1.3) {
      await sleep(Math.min(wait, LONGEST_POLL_MS), undefined, { signal });
      task = await client.getTask(which, { signal });
    }
  } catch (error) {
    const soon = { signal: AbortSignal.timeout(CANCEL_WAIT_MS) };
    await client.cancelTask({ ...which, metadata: undefined }, soon).catch(() => {});
    throw error;
  }
  return resultOf(task);
}
