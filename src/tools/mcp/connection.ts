// One session with one MCP server, from its start to its end.
import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool as McpTool,
  type Transport,
} from '@modelcontextprotocol/client';
import { MusterError, systemCodeOf } from '../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { Environment } from '../../core/variables.ts';
import { packageVersion } from '../../system/package.ts';
import { secondsOf, timedOut, untilAborted, withTimeLimit } from '../calling/limits.ts';
import { failed, reasonOf, transportFor, type Endpoint } from './endpoint.ts';
import { CUT_OFF } from './http.ts';

/** `lost` means that the session is over. The server may have acted on the call unless `delivered` is false. */
export type CallOutcome = { result: CallToolResult } | { lost: MusterError; delivered: boolean };

export interface Connection {
  /** Asks the server again only after it has told of a change. */
  tools(): Promise<McpTool[]>;
  isOpen(): boolean;
  call(tool: string, args: JsonObject, seconds: number, signal: AbortSignal): Promise<CallOutcome>;
  /** Resolves when the calls under way have ended. */
  idle(): Promise<unknown>;
  close(): Promise<void>;
}

const MAX_PAGES = 1000;
const GOODBYE_MS = 250;

/** A server that refuses a call, is busy, or has a fault of its own is still there. */
function isAnswer(error: unknown): boolean {
  if (error instanceof ProtocolError) return error.code !== CUT_OFF;
  if (error instanceof SdkHttpError) return [403, 413, 429].includes(error.status) || error.status >= 500;
  if (error instanceof InsufficientScopeError) return true;
  return error instanceof SdkError && error.code === SdkErrorCode.InvalidResult;
}

/** Whether the server cannot have seen the call: nothing was listening, or it no longer knows the session. */
function isUndelivered(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status === 404 || error.status === 400;
  const code = systemCodeOf(error instanceof MusterError ? error.cause : error);
  return code === 'ECONNREFUSED' || code === 'EPIPE';
}

/** Whether the server refused the handshake because it has only the versions from 2026 on, which have none. */
function isModernOnly(error: unknown): boolean {
  const body = error instanceof SdkHttpError ? tryParseJson(String(error.data.text)) : { error };
  const refusal = isObject(body) ? body.error : undefined;
  return isObject(refusal) && refusal.code === ProtocolErrorCode.UnsupportedProtocolVersion;
}

async function open(endpoint: Endpoint, transport: Transport, signal: AbortSignal): Promise<Connection> {
  let hasChanged = false;
  const client = new Client(
    { name: 'muster', version: packageVersion() },
    {
      listMaxPages: MAX_PAGES,
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => (hasChanged = true) } },
      // Some older servers exit on any request before the handshake, so it is tried first.
      versionNegotiation: { mode: endpoint.isModern ? 'auto' : 'legacy' },
    },
  );
  const underWay = new Set<Promise<unknown>>();
  let isOpen = true;
  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    isOpen = false;
    if (transport instanceof StreamableHTTPClientTransport) {
      await untilAborted(transport.terminateSession(), AbortSignal.timeout(GOODBYE_MS)).catch(() => {});
    }
    await transport.close();
  };
  client.onclose = () => (isOpen = false);
  // Left alone, the stream would reconnect to a session that nobody has initialised.
  client.onerror = (error) => void (error instanceof SseError && transport.close());

  // The signal holds the real limit, so the SDK's own only has to be longer.
  const timeout = (secondsOf(endpoint.server) + 1) * 1000;
  await client.connect(transport, { signal, timeout });
  const list = async (until?: AbortSignal): Promise<McpTool[]> =>
    client.getServerCapabilities()?.tools
      ? (await client.listTools(undefined, { signal: until, timeout, cacheMode: 'refresh' })).tools
      : [];
  let tools = Promise.resolve(await list(signal));

  /** The old list serves until a new one can be had. A call finds out whether the server is gone. */
  function listAgain(old: Promise<McpTool[]>): Promise<McpTool[]> {
    hasChanged = false;
    return list().catch(() => {
      hasChanged = true;
      return old;
    });
  }

  return {
    tools: () => (hasChanged ? (tools = listAgain(tools)) : tools),
    isOpen: () => isOpen,
    idle: () => Promise.allSettled(underWay),
    close: () => (closing ??= close()),
    async call(name, args, seconds, callSignal) {
      const answer = client.callTool(
        { name, arguments: args },
        { signal: callSignal, timeout: seconds * 1000 },
      );
      underWay.add(answer);
      try {
        return { result: await answer };
      } catch (error) {
        callSignal.throwIfAborted();
        if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) throw timedOut(seconds);
        if (isAnswer(error)) throw new MusterError('tool_failed', reasonOf(error));
        isOpen = false;
        return {
          lost: failed(endpoint, `during a call to ${name}`, error, transport),
          delivered: !isUndelivered(error),
        };
      } finally {
        underWay.delete(answer);
      }
    },
  };
}

/** Starts or reaches the server, and lists its tools. It fails with `mcp_failed`. */
export async function connect(
  endpoint: Endpoint,
  env: Environment,
  signal: AbortSignal,
): Promise<Connection> {
  const { server } = endpoint;
  const seconds = secondsOf(server);
  let transport: Transport | undefined;
  try {
    const chosen = (transport = transportFor(endpoint, env));
    return await withTimeLimit(seconds, signal, (limited) => open(endpoint, chosen, limited));
  } catch (error) {
    const isLate = error instanceof MusterError && error.code === 'timed_out';
    const cause = isLate ? new MusterError('timed_out', `it did not answer within ${seconds} s.`) : error;
    const failure = failed(endpoint, 'at start', cause, transport);
    await transport?.close();
    signal.throwIfAborted();
    if (!endpoint.isModern && isModernOnly(error))
      return connect({ ...endpoint, isModern: true }, env, signal);
    const mayBeLegacy = error instanceof SdkHttpError && [400, 404, 405].includes(error.status);
    if (!mayBeLegacy || !('url' in server) || server.transport) throw failure;
    return connect({ ...endpoint, server: { ...server, transport: 'sse' } }, env, signal).catch(() => {
      throw failure;
    });
  }
}
