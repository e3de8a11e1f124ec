import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/client';
import type { McpServer } from '../../core/agent-config.ts';
import { MusterError } from '../../core/errors.ts';
import { asText, mapTexts, type JsonObject } from '../../core/json.ts';
import type { ToolInfo, ToolResult } from '../../core/tool.ts';
import { expandVariables, type Environment } from '../../core/variables.ts';
import { untilAborted } from '../calling/limits.ts';
import { resultOfOutput } from '../calling/result.ts';
import { redactorFor } from '../calling/settings.ts';
import { connect, type Connection } from './connection.ts';
import type { Endpoint } from './endpoint.ts';

/** A server as a file declares it. */
export interface DeclaredServer {
  name: string;
  server: McpServer;
  folder: string;
}

export interface McpCall {
  tool: string;
  args: JsonObject;
  /** Only such a call is sent again when the server may have seen it. */
  readOnly: boolean;
  seconds: number;
}

export interface Servers {
  /** Under the server's own names for them. */
  tools(declared: DeclaredServer, signal: AbortSignal): Promise<ToolInfo[]>;
  call(declared: DeclaredServer, call: McpCall, signal: AbortSignal): Promise<ToolResult>;
  close(): Promise<void>;
}

/** How long to wait before each attempt to reach a remote server that is restarting. */
const RESTART_WAITS_MS = [250, 750, 2000];

function infoOf(tool: McpTool): ToolInfo {
  const { $schema: _, ...parameters } = tool.inputSchema;
  return {
    name: tool.name,
    description: tool.description || tool.title || tool.name,
    parameters: { properties: {}, ...parameters },
    readOnly: tool.annotations?.readOnlyHint === true,
  };
}

function toResult({ content, structuredContent, isError }: CallToolResult): ToolResult {
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `[${block.name}: ${block.uri}]`;
    if (block.type !== 'resource') return `[Left out: ${block.type} content, ${block.mimeType}.]`;
    return 'text' in block.resource
      ? block.resource.text
      : `[Left out: the binary resource ${block.resource.uri}.]`;
  });
  // A server need not repeat its structured content as text, and the model sees only text.
  const hasText = content.some((block) => block.type === 'text' && block.text);
  const text = [...texts, hasText ? '' : asText(structuredContent)].filter(Boolean).join('\n');
  if (isError) return { text, isError };
  return structuredContent === undefined ? resultOfOutput(text) : { text, data: structuredContent };
}

/** Starts each server on first use, shares it between all who declare it alike, and starts it again if it ends. */
export function createServers(env: Environment): Servers {
  const current = new Map<string, Promise<Connection>>();
  const closing = new AbortController();

  /** Closing at once would cut off other calls before they had learnt whether the server ever saw them. */
  async function replace(ended: Connection | undefined, endpoint: Endpoint): Promise<Connection> {
    if (ended) await untilAborted(ended.idle(), closing.signal).finally(() => ended.close());
    return connect(endpoint, env, closing.signal);
  }

  async function connectionTo(declared: DeclaredServer, signal: AbortSignal): Promise<Connection> {
    const { tools: _tools, optional: _optional, timeout_seconds: _seconds, ...address } = declared.server;
    const key = JSON.stringify([address, 'command' in address && declared.folder]);
    const known = current.get(key);
    const connection = known && (await untilAborted(known, signal));
    if (connection?.isOpen()) return connection;
    // Another caller may have replaced it while this one waited.
    if (current.get(key) !== known) return connectionTo(declared, signal);

    closing.signal.throwIfAborted();
    const endpoint: Endpoint = {
      ...declared,
      server: mapTexts(declared.server, (text) =>
        expandVariables(text, env, `the MCP server ${declared.name}`),
      ),
      redact: redactorFor(address, env),
    };
    // It starts under the pool's signal, since one run that is cancelled must not fail the others.
    const started = replace(connection, endpoint);
    current.set(key, started);
    started.catch(() => current.delete(key));
    return untilAborted(started, signal);
  }

  async function reconnect(declared: DeclaredServer, signal: AbortSignal): Promise<Connection> {
    for (const wait of 'url' in declared.server ? RESTART_WAITS_MS : []) {
      const connection = await connectionTo(declared, signal).catch(() => sleep(wait, undefined, { signal }));
      if (connection) return connection;
    }
    return connectionTo(declared, signal);
  }

  return {
    async tools(declared, signal) {
      const connection = await connectionTo(declared, signal);
      return (await untilAborted(connection.tools(), signal)).map(infoOf);
    },

    async call(declared, { tool, args, readOnly, seconds }, signal) {
      let outcome = await (await connectionTo(declared, signal)).call(tool, args, seconds, signal);
      if ('lost' in outcome && (readOnly || !outcome.delivered)) {
        const { lost } = outcome;
        const connection = await reconnect(declared, signal).catch(() => Promise.reject(lost));
        outcome = await connection.call(tool, args, seconds, signal);
      }
      if ('lost' in outcome) throw outcome.lost;
      return toResult(outcome.result);
    },

    async close() {
      closing.abort(new MusterError('cancelled', 'The MCP servers were closed.'));
      await Promise.allSettled([...current.values()].map(async (connection) => (await connection).close()));
    },
  };
}
