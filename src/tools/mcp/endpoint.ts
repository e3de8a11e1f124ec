// How a server is reached, and what is said when it cannot be.
import { SdkHttpError, SSEClientTransport, type Transport } from '@modelcontextprotocol/client';
import type { McpServer } from '../../core/agent-config.ts';
import { MusterError, messageOf } from '../../core/errors.ts';
import type { Environment } from '../../core/variables.ts';
import { createFetch } from '../../system/http.ts';
import { childEnvironment } from '../../system/process.ts';
import { WatchfulHttpTransport } from './http.ts';
import { createProcessTransport, type ProcessTransport } from './stdio.ts';

/** A server's settings, with their variables expanded. */
export interface Endpoint {
  name: string;
  server: McpServer;
  /** Where its command starts. */
  folder: string;
  /** It has refused the handshake of the versions before 2026. */
  isModern?: boolean;
  redact(text: string): string;
}

const STDERR_LINES = 10;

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

export function reasonOf(error: unknown): string {
  return `${error instanceof SdkHttpError ? `HTTP ${error.status}. ` : ''}${messageOf(error)}`;
}

export function failed(
  endpoint: Endpoint,
  when: string,
  error: unknown,
  transport?: Transport | ProcessTransport,
): MusterError {
  const child = transport && 'ending' in transport ? transport : undefined;
  const ending = error instanceof MusterError ? undefined : child?.ending();
  const what = ending ? `${ending} ${when}.` : `failed ${when}: ${reasonOf(error).slice(0, 1000)}`;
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
