import type { AppOptions } from '../../src/core/options.ts';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openApp } from '../../src/app/app.ts';
import type { Attachment } from '../../src/core/input.ts';
import { agentOf } from '../../src/core/plan.ts';
import { packageRoot } from '../../src/system/package.ts';
import type { Sandbox } from '../support/sandbox.ts';

export const fixture = (name: string) => join(packageRoot(), 'test', 'fixtures', 'mcp', name);

export const library = (tools: object) => ({ 'tool_library.yaml': JSON.stringify({ tools }) });

export const takes = (...names: string[]) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, {}])),
});

/** Plans an agent with these keys, and gives its tools as the engine reaches them. */
export async function toolsOf(box: Sandbox, keys: object, options: AppOptions & { file?: string } = {}) {
  const { file = './agent.yaml' } = options;
  box.write({ [file]: JSON.stringify({ name: 'tester', instruction: 'Test.', ...keys }) });
  const warnings: string[] = [];
  const workspace = box.workspace();
  const app = openApp(
    { ...workspace, reporter: { ...workspace.reporter, warn: (line) => warnings.push(line) } },
    options,
  );
  onTestFinished(() => app.close());
  const agent = agentOf(await app.plan(file));
  const never = new AbortController().signal;
  return {
    warnings,
    close: () => app.close(),
    list: (signal = never) => app.toolbox.list(agent, signal),
    call: (tool: string, args = {}, { signal = never, attachments = [] as Attachment[] } = {}) =>
      app.toolbox.call(agent, tool, args, { signal, attachments }),
  };
}

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A server on loopback that keeps its requests, and by default answers each with a copy of it. */
export async function serve(answer?: (request: Seen, response: ServerResponse) => unknown) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    const seen = {
      method: request.method!,
      url: request.url!,
      headers: request.headers,
      body: await text(request),
    };
    requests.push(seen);
    if (answer) answer(seen, response);
    else response.end(JSON.stringify(seen));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

/** A process that has ended but has not been reaped, as happens in a container, is not running. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout ?? '';
  return !state.trim().startsWith('Z');
}

export const PATIENT = { timeout: 30_000 };
