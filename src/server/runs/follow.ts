import { setTimeout as sleep } from 'node:timers/promises';
import type { RunState } from '../api-types.ts';
import type { Services } from '../services.ts';
import type { ServerEvent } from '../sse.ts';
import type { Runs } from './runs.ts';
import { retell, type Told } from './story.ts';

/** For a run that waits, or that another process has. Neither tells this one when it moves. */
const POLL_MS = 200;

export function hasEnded(state: RunState | undefined): boolean {
  return state?.status !== 'running' && state?.status !== 'queued';
}

/** The events in the history whose ids are above `after`, with `run_finished` if the run has a result. */
export async function storedEvents(history: Services['history'], id: string, after: number): Promise<Told[]> {
  const timeline = await history.timeline(id);
  if (!timeline) return [];
  const { story, told } = retell(timeline, await history.approvals(id));
  const end = timeline.result && ({ type: 'run_finished', result: timeline.result } as const);
  if (end) told.push({ id: story.take(end) ?? 0, at: Date.parse(timeline.ended_at ?? ''), event: end });
  return told.filter((one) => one.id > after);
}

/** A run's events to its end, through any wait for approval, and whichever process carries it on. */
export async function* followRun(
  runs: Runs,
  history: Services['history'],
  id: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<ServerEvent> {
  let last = after;
  let seen = '';
  while (!signal.aborted) {
    const run = runs.find(id);
    const state = run ? undefined : await history.state(id);
    const isUnchanged = state?.approvals.length && seen === JSON.stringify(state);
    seen = JSON.stringify(state);
    const needsHistory = run ? last < run.startId : !isUnchanged;
    for (const stored of needsHistory ? await storedEvents(history, id, last) : []) {
      if (run && (stored.id > run.startId || stored.event.type === 'run_finished')) break;
      yield { id: (last = stored.id), at: stored.at, data: JSON.stringify(stored.event) };
      if (stored.event.type === 'run_finished') return;
    }
    if (!run) {
      if (hasEnded(state) && !runs.find(id)) return;
      await sleep(POLL_MS, undefined, { signal });
      continue;
    }
    for await (const event of run.log.follow(last, signal)) {
      last = event.id ?? last;
      yield event;
    }
    if (signal.aborted || (hasEnded(run.state) && last === run.log.lastId)) return;
    await run.finished;
    if (runs.find(id) === run) return;
  }
}
