// How a server is reached, and what is said when it cannot be.
import {
  isJSONRPCRequest,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import type { McpServer } from '../../core/agent-config.ts';
import { MusterError, messageOf } from '../../core/errors.ts';
import type { Environment } from '../../core/variables.ts';
import { createFetch } from '../../system/http.ts';
import { childEnvironment } from '../../system/process.ts';
import { createProcessTransport, type ProcessTransport } from './stdio.ts';

/** A server's settings, with their variables expanded. */
export interface Endpoint {
  name: string;
  server: McpServer;
  /** Where its command starts. */
  folder: string;
  redact(text: string): string;
}

/** The error code of a request whose response was cut off. It lies outside the range that JSON-RPC reserves. */
export const CUT_OFF = -31_000;
const STDERR_LINES = 10;

/** The SDK waits out its whole time limit for an answer whose stream has already ended. */
class WatchfulHttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: CUT_OFF, message: 'The connection was lost.' };
    // The client ignores a second answer, so this does no harm after a real one.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}

export function transportFor({ server, folder }: Endpoint, env: Environment): Transport | ProcessTransport {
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
    : new WatchfulHttpTransport(new URL(server.url), options);
}

export function failed(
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
