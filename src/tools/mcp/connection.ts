// One session with one MCP server, from its start to its end.
import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool as McpTool,
  type Transport,
} from '@modelcontextprotocol/client';
import type { McpServer } from '../../core/agent-config.ts';
import { MusterError, messageOf, systemCodeOf } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Environment } from '../../core/variables.ts';
import { createFetch } from '../../system/http.ts';
import { packageVersion } from '../../system/package.ts';
import { childEnvironment } from '../../system/process.ts';
import { secondsOf, timedOut, untilAborted, withTimeLimit } from '../limits.ts';
import { createProcessTransport, type ProcessTransport } from './stdio.ts';

/** A server's settings, with their variables expanded. */
export interface Endpoint {
  name: string;
  server: McpServer;
  /** Where its command starts. */
  folder: string;
  redact(text: string): string;
}

/** `lost` means that the session is over. The server may have acted on the call unless `delivered` is false. */
export type CallOutcome = { result: CallToolResult } | { lost: MusterError; delivered: boolean };

export interface Connection {
  tools: McpTool[];
  isOpen(): boolean;
  call(tool: string, args: JsonObject, seconds: number, signal: AbortSignal): Promise<CallOutcome>;
  close(): Promise<void>;
}

const STDERR_LINES = 10;
const MAX_PAGES = 1000;
const GOODBYE_MS = 250;

function transportFor({ server, folder }: Endpoint, env: Environment): Transport | ProcessTransport {
  if ('command' in server) {
    return createProcessTransport(server.command, server.args ?? [], {
      cwd: folder,
      env: childEnvironment(env, server.env),
    });
  }
  if (!URL.canParse(server.url)) throw new MusterError('mcp_failed', 'Its url is not a valid address.');
  const options = { fetch: createFetch(env), requestInit: { headers: server.headers } };
  return server.transport === 'sse'
    ? new SSEClientTransport(new URL(server.url), options)
    : new StreamableHTTPClientTransport(new URL(server.url), options);
}

function failed(
  endpoint: Endpoint,
  when: string,
  error: unknown,
  transport?: Transport | ProcessTransport,
): MusterError {
  const child = transport && 'ending' in transport ? transport : undefined;
  const ending = error instanceof MusterError ? undefined : child?.ending();
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}. ` : '';
  const what = ending ? `${ending} ${when}.` : `failed ${when}: ${status}${messageOf(error).slice(0, 1000)}`;
  const lines = endpoint
    .redact(child?.stderr() ?? '')
    .split(/\r?\n/)
    .filter((line) => line.trim());
  // A stack trace would push the message itself out of the last lines.
  const last = lines
    .filter((line) => !/^\s+at /.test(line))
    .slice(-STDERR_LINES)
    .map((line) => `  ${line.slice(0, 500)}`);
  const message = [
    `The MCP server ${endpoint.name} ${what}`,
    ...(last.length > 0 ? ['Its last lines of standard error:', ...last] : []),
  ];
  return new MusterError('mcp_failed', endpoint.redact(message.join('\n')), {
    hint: child
      ? `Check that its command runs by hand in ${endpoint.folder}, and that env names every variable that it needs.`
      : 'Check its url and headers, and that the server is running.',
  });
}

/** Whether the server cannot have seen the call: nothing was listening, or it no longer knows the session. */
function isUndelivered(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status === 404 || error.status === 400;
  const code = systemCodeOf(error instanceof MusterError ? error.cause : error);
  return code === 'ECONNREFUSED' || code === 'EPIPE';
}

async function open(
  endpoint: Endpoint,
  client: Client,
  transport: Transport,
  signal: AbortSignal,
): Promise<Connection> {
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

  const start = { signal, timeout: secondsOf(endpoint.server) * 2000 };
  await client.connect(transport, start);
  const { tools } = client.getServerCapabilities()?.tools
    ? await client.listTools(undefined, start)
    : { tools: [] };

  return {
    tools,
    isOpen: () => isOpen,
    close: () => (closing ??= close()),
    async call(name, args, seconds, callSignal) {
      try {
        const options = { signal: callSignal, timeout: seconds * 1000 };
        return { result: await client.callTool({ name, arguments: args }, options) };
      } catch (error) {
        callSignal.throwIfAborted();
        const code = error instanceof SdkError ? error.code : undefined;
        if (code === SdkErrorCode.RequestTimeout) throw timedOut(seconds);
        if (error instanceof ProtocolError || code === SdkErrorCode.InvalidResult) throw error;
        // A server that is busy or has a fault of its own is still there.
        if (error instanceof SdkHttpError && (error.status === 429 || error.status >= 500)) throw error;
        isOpen = false;
        return {
          lost: failed(endpoint, `during a call to ${name}`, error, transport),
          delivered: !isUndelivered(error),
        };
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
    const client = new Client({ name: 'muster', version: packageVersion() }, { listMaxPages: MAX_PAGES });
    const chosen = (transport = transportFor(endpoint, env));
    return await withTimeLimit(seconds, signal, (limited) => open(endpoint, client, chosen, limited));
  } catch (error) {
    const isLate = error instanceof MusterError && error.code === 'timed_out';
    const cause = isLate ? new MusterError('timed_out', `it did not answer within ${seconds} s.`) : error;
    const failure = failed(endpoint, 'at start', cause, transport);
    await transport?.close();
    signal.throwIfAborted();
    const mayBeLegacy = error instanceof SdkHttpError && [400, 404, 405].includes(error.status);
    if (!mayBeLegacy || !('url' in server) || server.transport) throw failure;
    return connect({ ...endpoint, server: { ...server, transport: 'sse' } }, env, signal).catch(() => {
      throw failure;
    });
  }
}
