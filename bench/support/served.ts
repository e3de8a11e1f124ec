// The built CLI as `muster serve`, so that a slow model is loaded once for all of a benchmark's rows.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { RunEvent, RunResult } from '../../src/core/events.ts';
import type { GenerateEvent } from '../../src/server/api-types.ts';
import { addressOf } from '../../test/server/start.ts';
import { startCli } from '../../test/support/cli.ts';
import { scratchFolder } from './measure.ts';

type StreamEvent = RunEvent | { type: 'run_finished'; result: RunResult } | { type: 'approval_requested' };

export interface Run {
  events: RunEvent[];
  /** Absent for a run that was stopped. */
  result?: RunResult;
}

export interface Served {
  project: string;
  /** Runs an agent to its end, or until `enough` has seen what it needs. Nothing is approved. */
  run: (
    agent: string,
    input: string,
    options?: { file?: string; enough?: (event: RunEvent) => boolean },
  ) => Promise<Run>;
  generate: (request: string) => Promise<GenerateEvent[]>;
}

async function* eventsOf<Event>(response: Response): AsyncGenerator<Event> {
  if (!response.ok) throw new Error(await response.text());
  const messages = response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of messages) yield JSON.parse(data) as Event;
}

export async function withServer(
  model: string | undefined,
  files: Record<string, string>,
  work: (served: Served) => Promise<void>,
): Promise<void> {
  // The library marks the project's folder.
  const project = scratchFolder({ 'tool_library.yaml': 'tools: {}', ...files });
  const server = startCli(['serve', '--port', '0', '--grace', '0', ...(model ? ['--model', model] : [])], {
    cwd: project,
  });
  const url = await addressOf(server);
  const post = (path: string, body: object, accept = 'application/json'): Promise<Response> =>
    fetch(`${url}/api/${path}`, { method: 'POST', body: JSON.stringify(body), headers: { accept } });

  try {
    await work({
      project,
      async run(agent, input, { file, enough } = {}) {
        const upload = file && {
          name: basename(file),
          content: readFileSync(file, 'base64'),
          encoding: 'base64',
        };
        const started = await post('runs', { agent, input, files: upload ? [upload] : [] });
        if (!started.ok) throw new Error(await started.text());
        const { run_id } = (await started.json()) as { run_id: string };
        const events: RunEvent[] = [];
        for await (const event of eventsOf<StreamEvent>(await fetch(`${url}/api/runs/${run_id}/events`))) {
          // A run that the server cancelled says nothing of the model, and must not be kept as its answer.
          if (event.type === 'run_finished' && event.result.status === 'cancelled')
            throw new Error('The run was cancelled.');
          if (event.type === 'run_finished') return { events, result: event.result };
          if (event.type === 'approval_requested') break;
          if (event.type !== 'text_delta') events.push(event);
          if (enough?.(event)) break;
        }
        await post(`runs/${run_id}/cancel`, {});
        return { events };
      },
      async generate(request) {
        const events: GenerateEvent[] = [];
        const response = await post('generate', { request, test: false }, 'text/event-stream');
        for await (const event of eventsOf<GenerateEvent>(response)) events.push(event);
        return events;
      },
    });
  } finally {
    server.child.kill();
    await server;
  }
}
