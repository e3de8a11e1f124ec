import { createMcpHandler } from '@modelcontextprotocol/server';
import { callerSignal, rawBody, type Handler } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import type { Services } from '../services.ts';
import { createMcpServer } from './server.ts';

/** It keeps no sessions, so a client that vanishes leaves nothing behind. */
export function mcpOverHttp(services: Services, runs: Runs, maxRequestBodySize: number): Handler {
  const handler = createMcpHandler(() => createMcpServer(services, runs), { maxRequestBodySize });
  return async (context) => {
    const { url, method } = context.req;
    const body = method === 'POST' ? await rawBody(context) : undefined;
    const headers = context.req.header();
    return handler.fetch(new Request(url, { method, headers, body, signal: callerSignal(context) }));
  };
}
