// Read with fetch, because an EventSource can send neither a token nor a body.
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { GenerateEvent, GenerateRequest, StreamEvent } from '../../src/server/api-types.ts';
import { failure, problemOf, send, UNREACHABLE, type RequestOptions } from './client.ts';
import { api, runPath } from './routes.ts';

const RETRY_MS = 1000;
const MAX_ATTEMPTS = 5;

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function* messagesFrom(path: string, options: RequestOptions): AsyncGenerator<EventSourceMessage[]> {
  const { body } = await send(path, { ...options, headers: { Accept: 'text/event-stream' } });
  if (!body) return;
  const arrived: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => arrived.push(message) });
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

export async function generate(
  body: GenerateRequest,
  onEvent: (event: GenerateEvent) => void,
  signal: AbortSignal,
): Promise<void> {
  for await (const messages of messagesFrom('generate', { body, signal })) {
    for (const { data } of messages) onEvent(JSON.parse(data) as GenerateEvent);
  }
}

/**
 * Passes on every event of a run once, in batches, and resumes when the connection drops. The stream of a run
 * that another process carries out ends at its latest event, so that one is asked for again too.
 */
export async function followRun(
  id: string,
  onEvents: (events: StreamEvent[]) => void,
  signal: AbortSignal,
): Promise<void> {
  let lastId = '0';
  let hasFinished = false;
  let attempts = 0;
  while (!signal.aborted) {
    try {
      for await (const messages of messagesFrom(`${runPath(id)}/events?after=${lastId}`, { signal })) {
        const events = messages.map(({ data }) => JSON.parse(data) as StreamEvent);
        lastId = messages.findLast((message) => message.id)?.id ?? lastId;
        hasFinished ||= events.some(({ type }) => type === 'run_finished');
        onEvents(events);
      }
      if (hasFinished) return;
      attempts = 0;
      if ((await api.run(id)).status === 'interrupted') {
        const hint = `\`muster runs resume ${id}\` goes on with it.`;
        throw failure({ message: 'This run was interrupted.', hint });
      }
    } catch (thrown) {
      if (problemOf(thrown).code !== 'unreachable' || ++attempts >= MAX_ATTEMPTS) throw thrown;
    }
    await pause(RETRY_MS);
  }
}
