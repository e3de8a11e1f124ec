import { useEffect, useMemo, useState } from 'preact/hooks';
import type { StreamEvent, Timeline } from '../../../src/server/api-types.ts';
import { problemOf, type Problem } from '../../api/client.ts';
import { api } from '../../api/routes.ts';
import { followRun } from '../../api/streams.ts';
import { foldRun, halt, NOT_STARTED, type RunProgress } from '../../state/run-progress.ts';

const MAX_RESTORED_TURNS = 30;

export interface Asked {
  id: string;
  input: Timeline['input'];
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
}

export function isLive({ run, lost }: Turn): boolean {
  return !run.result && !lost;
}

/** The turns that lead up to a run, oldest first. One that is not in the history comes without its input. */
export async function turnsUpTo(last: string): Promise<Asked[]> {
  const turns: Asked[] = [];
  for (let id: string | undefined = last; id && turns.length < MAX_RESTORED_TURNS;) {
    const timeline: Timeline | undefined = await api.timeline(id).catch(() => undefined);
    turns.unshift({ id, input: timeline?.input ?? { text: '', files: [] } });
    id = timeline?.follows;
  }
  return turns;
}

/** Leaving the view stops the following, and not the runs. */
export function useTurns(earlier: Asked[]): Turns {
  const [turns, setTurns] = useState<Turn[]>(earlier.map((asked) => ({ ...asked, run: NOT_STARTED })));
  const leaving = useMemo(() => new AbortController(), []);

  function follow({ id, input }: Asked): void {
    const change = (next: (turn: Turn) => Turn): void =>
      setTurns((all) => all.map((turn) => (turn.id === id ? next(turn) : turn)));
    const take = (events: StreamEvent[]): void =>
      change((turn) => ({ ...turn, run: events.reduce(foldRun, turn.run) }));

    const fresh: Turn = { id, input, run: NOT_STARTED };
    setTurns((all) => (all.some((turn) => turn.id === id) ? all : [...all, fresh]));
    change(() => fresh);
    followRun(id, take, leaving.signal).catch((thrown: unknown) =>
      change((turn) => ({ ...turn, run: halt(turn.run), lost: problemOf(thrown) })),
    );
  }

  useEffect(() => {
    earlier.forEach(follow);
    return () => leaving.abort();
  }, []);
  return { turns, follow };
}
