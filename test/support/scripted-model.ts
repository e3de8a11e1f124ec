// A Chat Completions server on loopback. Shared with the benchmarks, so it does not import the test runner.
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface SeenRequest {
  // oxlint-disable-next-line typescript/no-explicit-any
  body: any;
  headers: Record<string, unknown>;
  system: string;
  /** The text of the last message. */
  last: string;
  tools: string[];
  /** Resolves when the connection closes. */
  closed: Promise<void>;
}

export interface ScriptedReply {
  text?: string;
  json?: unknown;
  /** Arguments given as text are sent as they are, so they can be malformed. */
  calls?: [name: string, args: unknown][];
  /** `null` sends none. */
  finish?: string | null;
  usage?: [input: number, output: number];
  delayMs?: number;
  hang?: boolean;
  /** Drops the connection after the text. */
  cut?: boolean;
  status?: number;
  headers?: Record<string, string>;
}

type Answer = string | ScriptedReply;
type Responder = (request: SeenRequest) => Answer | Promise<Answer>;
/** One step for each request, in order; or a function that answers them all. */
export type Script = (Answer | Responder)[] | Responder;

let callCount = 0;

function send(response: ServerResponse, reply: ScriptedReply, request: SeenRequest) {
  const content = reply.json === undefined ? (reply.text ?? '') : JSON.stringify(reply.json);
  if (reply.status) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    return response.end(JSON.stringify({ error: { message: content } }));
  }
  const toolCalls = reply.calls?.map(([name, args], index) => ({
    index,
    id: `call_${++callCount}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  const finish = reply.finish === undefined ? (toolCalls ? 'tool_calls' : 'stop') : reply.finish;
  const [input, output] = reply.usage ?? [Math.ceil(JSON.stringify(request.body).length / 4), 5];
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  const envelope = { id: 'scripted', created: 0, model: request.body.model };

  if (!request.body.stream) {
    const message = { role: 'assistant', content, tool_calls: toolCalls };
    const choices = [{ index: 0, message, finish_reason: finish }];
    response.writeHead(200, { 'content-type': 'application/json' });
    return response.end(JSON.stringify({ ...envelope, object: 'chat.completion', choices, usage }));
  }
  const chunk = (delta: object, rest: object = {}, finish_reason: string | null = null) =>
    `data: ${JSON.stringify({ ...envelope, object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }], ...rest })}\n\n`;
  const half = Math.ceil(content.length / 2);
  const start =
    chunk({ role: 'assistant', content: content.slice(0, half) }) + chunk({ content: content.slice(half) });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (reply.cut) return response.write(start, () => response.destroy());
  const calls = toolCalls ? chunk({ tool_calls: toolCalls }) : '';
  return response.end(`${start}${calls}${chunk({}, { usage }, finish)}data: [DONE]\n\n`);
}

export type ScriptedModel = Awaited<ReturnType<typeof startScriptedModel>>;

/** A benchmark passes `keepRequests: false`, so that the server's memory stays flat. */
export async function startScriptedModel(script: Script, { keepRequests = true } = {}) {
  const requests: SeenRequest[] = [];
  const steps = Array.isArray(script) ? [...script] : undefined;
  const faults: string[] = [];

  async function answer(request: SeenRequest): Promise<ScriptedReply> {
    try {
      const step = steps ? steps.shift() : (script as Responder);
      if (step === undefined) throw new Error(`Unexpected model call: ${request.last.slice(0, 200)}`);
      const reply = typeof step === 'function' ? await step(request) : step;
      return typeof reply === 'string' ? { text: reply } : reply;
    } catch (error) {
      faults.push(String(error));
      return { status: 400, text: String(error) };
    }
  }

  const server = createServer(async (incoming, response) => {
    const raw = await readText(incoming).catch(() => '');
    if (!raw) return void response.writeHead(404).end();
    const body = JSON.parse(raw);
    const messages: { role: string; content: string | null }[] = body.messages ?? [];
    const request: SeenRequest = {
      body,
      headers: incoming.headers,
      system: messages.find(({ role }) => role === 'system')?.content ?? '',
      last: messages.at(-1)?.content ?? '',
      tools: body.tools?.map((tool: { function: { name: string } }) => tool.function.name) ?? [],
      closed: new Promise((resolve) => response.on('close', resolve)),
    };
    if (keepRequests) requests.push(request);
    const reply = await answer(request);
    if (reply.delayMs) await sleep(reply.delayMs);
    if (!reply.hang) send(response, reply, request);
  });
  await new Promise<void>((resolve) => server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;

  return {
    url,
    requests,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'scripted-key', MUSTER_MODEL: 'openai/scripted' },
    verify() {
      if (steps?.length) faults.push(`${steps.length} scripted step(s) were never asked for.`);
      if (faults.length > 0) throw new Error(faults.join('\n'));
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
