import { PassThrough, type Readable, type Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { finished } from 'node:stream/promises';
import { Runs } from '../runs/runs.ts';
import type { Services } from '../services.ts';
import { DEFAULT_LIMITS } from '../settings.ts';
import { createMcpServer } from './server.ts';

/** A script may pipe its requests in and close the input at once. Their answers get this long. */
const LAST_ANSWERS_MS = 3000;
const POLL_MS = 10;

/** A transport that keeps in `unanswered` the ids of the requests that it has read and not yet answered. */
function tracking(inner: Transport, unanswered: Set<unknown>): Transport {
  const outer: Transport = {
    start: () => inner.start(),
    close: () => inner.close(),
    async send(message) {
      await inner.send(message);
      if (!('method' in message)) unanswered.delete(message.id);
    },
  };
  inner.onmessage = (message: JSONRPCMessage) => {
    if ('method' in message && 'id' in message) unanswered.add(message.id);
    if ('method' in message && message.method === 'notifications/cancelled')
      unanswered.delete(message.params?.requestId);
    outer.onmessage?.(message);
  };
  inner.onerror = (error) => outer.onerror?.(error);
  inner.onclose = () => outer.onclose?.();
  return outer;
}

/** Serves until the input ends or the signal aborts. Runs that are then left are cancelled. */
export async function mcpOverStdio(
  services: Services,
  { input, output, signal }: { input: Readable; output: Writable; signal: AbortSignal },
): Promise<void> {
  const runs = new Runs(services, DEFAULT_LIMITS);
  const unanswered = new Set<unknown>();
  // The SDK drops every open request when its input ends, so it is given one that does not.
  const endless = input.pipe(new PassThrough(), { end: false });
  const wire = new StdioServerTransport(endless, output, { maxBufferSize: DEFAULT_LIMITS.bodyBytes });
  const transport = tracking(wire, unanswered);
  const connection = serveStdio(() => createMcpServer(services, runs), {
    transport,
    onerror: ({ message }) => services.reporter.warn(`MCP: ${services.redact(message)}`),
  });
  // The SDK also closes by itself, on a message that is too large or an output that is broken.
  const closed = new AbortController();
  const { onclose } = transport;
  transport.onclose = () => {
    closed.abort();
    onclose?.();
  };

  const stopped = AbortSignal.any([signal, closed.signal]);
  await finished(input, { signal: stopped, writable: false }).catch(() => {});
  const deadline = performance.now() + LAST_ANSWERS_MS;
  do await sleep(POLL_MS);
  while (unanswered.size > 0 && !stopped.aborted && performance.now() < deadline);
  await runs.stop(0);
  await connection.close();
  input.destroy();
}
