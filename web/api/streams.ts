// Read with fetch, because an EventSource can send neither a token nor a body.
import { createParser } from 'eventsource-parser';
import type { StreamEvent, WorkEvent } from '../../src/server/api-types.ts';
import { announceChange, failure, send, UNREACHABLE, type RequestOptions } from './client.ts';
import { runPath } from './routes.ts';

export type TimedEvent = StreamEvent & { at?: number };

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** In batches, as they arrive. */
async function* eventsFrom<Event>(path: string, options: RequestOptions): AsyncGenerator<Event[]> {
  const { body } = await send(path, { ...options, headers: { Accept: 'text/event-stream' } });
  if (!body) return;
  const arrived: Event[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(JSON.parse(data) as Event) });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    const { value } = await reader.read().catch(() => {
      throw failure(UNREACHABLE);
    });
    if (value === undefined) return;
    parser.feed(value);
    yield arrived.splice(0);
  }
}

/** Passes on the steps of slow work, and last its result or its error. */
export async function followWork<Result>(
  path: string,
  body: object,
  onEvent: (event: WorkEvent<Result>) => void,
  signal: AbortSignal,
): Promise<void> {
  try {
    for await (const events of eventsFrom<WorkEvent<Result>>(path, { body, signal })) events.forEach(onEvent);
  } finally {
    announceChange();
  }
}

/** From the first. They end with the run, or with its process. */
export function eventsOfRun(id: string, signal: AbortSignal): AsyncGenerator<TimedEvent[]> {
  return eventsFrom(`${runPath(id)}/events?times=1`, { signal });
}
