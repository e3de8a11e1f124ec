import { useEffect, useMemo, useState } from 'preact/hooks';
import type { RunState, Timeline } from '../../../src/server/api-types.ts';
import { problemOf, type Problem } from '../../api/client.ts';
import { api } from '../../api/routes.ts';
import { eventsOfRun } from '../../api/streams.ts';
import { nextLook } from '../../api/watch.ts';
import { useLiveLoad } from '../../hooks/use-load.ts';
import { cutOff, foldRun, NOT_STARTED, type RunProgress } from '../../state/run-progress.ts';

const MAX_RESTORED_TURNS = 30;
/** The server is away, or on its way. */
const PASSING = new Set<Problem['code']>(['unreachable', 'shutting_down', undefined]);

export interface Asked {
  id: string;
  input: Timeline['input'];
  /** The name that its agent is served under. */
  agent?: string;
}

export interface Turn extends Asked {
  run: RunProgress;
  /** Why the page can no longer follow it. */
  lost?: Problem;
}

export interface Turns {
  turns: Turn[];
  /** Follows a run from its first event. One that is there already keeps its place. */
  follow: (asked: Asked) => void;
  /** For a run that goes on from none of them. */
  forget: () => void;
}

/** The turns that lead up to a run, oldest first. One that is not in the history comes without its input. */
export async function turnsUpTo(last: string): Promise<Asked[]> {
  const turns: Asked[] = [];
  for (let id: string | undefined = last; id && turns.length < MAX_RESTORED_TURNS;) {
    const timeline: Timeline | undefined = await api.timeline(id).catch(() => undefined);
    turns.unshift({ id, input: timeline?.input ?? { text: '', files: [] }, agent: timeline?.served_as });
    id = timeline?.follows;
  }
  return turns;
}

async function untilMoved(state: RunState, signal: AbortSignal): Promise<void> {
  const isAsItWas = (now: RunState): boolean => JSON.stringify(now) === JSON.stringify(state);
  do await nextLook(signal);
  while (!signal.aborted && state.status !== 'running' && isAsItWas(await api.run(state.run_id)));
}

/** Until it has completed, a run may be resumed or answered anywhere. Each time it is told again from its start. */
async function keepUp(id: string, show: (run: RunProgress) => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      let run = NOT_STARTED;
      for await (const events of eventsOfRun(id, signal)) show((run = events.reduce(foldRun, run)));
      if (run.result?.status === 'completed') return;
      const state = await api.run(id);
      if (state.status === 'interrupted') show(cutOff(run));
      if (state.status !== 'completed') await untilMoved(state, signal);
    } catch (thrown) {
      if (!PASSING.has(problemOf(thrown).code)) throw thrown;
      await nextLook(signal);
    }
  }
}

/** The turn after the last one, if it was sent from another tab or a terminal. */
function useNextTurn(agent: string | undefined, last: string | undefined): Timeline | undefined {
  const { value: next } = useLiveLoad(async () => {
    const recent = agent && last ? await api.runs({ agent }) : [];
    const id = recent.find(({ follows }) => follows === last)?.run_id;
    return id === undefined ? undefined : api.timeline(id);
  }, [agent, last]);
  return next?.follows === last ? next : undefined;
}

/** Leaving the view stops the following, and not the runs. With `agent`, turns that are sent elsewhere join. */
export function useTurns(earlier: Asked[], agent: string | undefined): Turns {
  const [turns, setTurns] = useState<Turn[]>(earlier.map((asked) => ({ ...asked, run: NOT_STARTED })));
  const followers = useMemo(() => new Map<string, AbortController>(), []);
  const letGo = (): void => followers.forEach((follower) => follower.abort());

  function follow({ id, input }: Asked): void {
    followers.get(id)?.abort();
    const follower = new AbortController();
    followers.set(id, follower);
    function change(news: Partial<Turn>): void {
      if (!follower.signal.aborted)
        setTurns((all) => all.map((turn) => (turn.id === id ? { ...turn, ...news } : turn)));
    }
    setTurns((all) => (all.some((turn) => turn.id === id) ? all : [...all, { id, input, run: NOT_STARTED }]));
    keepUp(id, (run) => change({ run, lost: undefined }), follower.signal).catch((thrown: unknown) =>
      change({ lost: problemOf(thrown) }),
    );
  }

  function forget(): void {
    letGo();
    setTurns([]);
  }

  const next = useNextTurn(agent, turns.at(-1)?.id);
  useEffect(() => next && follow({ id: next.run_id, input: next.input }), [next?.run_id]);
  useEffect(() => {
    earlier.forEach(follow);
    return letGo;
  }, []);
  return { turns, follow, forget };
}
