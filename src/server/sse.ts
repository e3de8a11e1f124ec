import { once } from 'node:events';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { callerSignal, type Context } from './request.ts';

/** Proxies drop a connection that says nothing. */
const HEARTBEAT_MS = 15_000;
/** A caller that takes no byte for this long has gone. */
const STALL_MS = 60_000;

export interface ServerEvent {
  id?: number;
  event?: string;
  /** When it happened. It is not sent. */
  at?: number;
  /** One line. */
  data: string;
}

/**
 * Takes the next event only when the caller has taken the last, so a slow one costs no memory here.
 * The signal aborts when the caller has gone.
 */
export async function sendEvents(
  context: Context,
  produce: (signal: AbortSignal) => AsyncIterable<ServerEvent> | Iterable<ServerEvent>,
): Promise<Response> {
  const { outgoing } = context.env;
  const signal = callerSignal(context);
  outgoing.writeHead(200, {
    'Content-Type': 'text/event-stream; charset=utf-8',
    'Cache-Control': 'no-cache, no-transform',
    'X-Accel-Buffering': 'no',
  });
  outgoing.flushHeaders();
  const heartbeat = setInterval(() => outgoing.writableNeedDrain || outgoing.write(':\n\n'), HEARTBEAT_MS);
  try {
    for await (const { id, event, data } of produce(signal)) {
      const head = (id === undefined ? '' : `id: ${id}\n`) + (event ? `event: ${event}\n` : '');
      if (outgoing.write(`${head}data: ${data}\n\n`)) continue;
      const stall = setTimeout(() => outgoing.destroy(), STALL_MS);
      await once(outgoing, 'drain', { signal }).finally(() => clearTimeout(stall));
    }
    outgoing.end();
  } catch {
    // The status has gone out, so a cut connection is the one way left to say that the stream is not whole.
    outgoing.destroy();
  } finally {
    clearInterval(heartbeat);
  }
  return RESPONSE_ALREADY_SENT;
}
