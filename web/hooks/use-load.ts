import { useEffect, useState } from 'preact/hooks';
import { changesMade, problemOf, type Problem } from '../api/client.ts';
import { LOOK_MS, nextLook } from '../api/watch.ts';

export interface Load<Value> {
  /** The last one stays while the next is on its way, so that the page does not flicker. */
  value?: Value;
  problem?: Problem;
  reload: () => void;
}

/** After a slow answer the page rests longer, so that it does not keep the server busy. */
const restAfter = (tookMs: number): number => Math.min(LOOK_MS + 5 * tookMs, 6 * LOOK_MS);

type Loader<Value> = (signal: AbortSignal) => Promise<Value>;

function useLoader<Value>(load: Loader<Value>, inputs: unknown[], isLive: boolean): Load<Value> {
  const [state, setState] = useState<Omit<Load<Value>, 'reload'>>({});
  const [round, setRound] = useState(0);

  async function keepLoaded(signal: AbortSignal): Promise<void> {
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      const start = performance.now();
      const changes = changesMade();
      const next: typeof state = await load(signal).then(
        (value) => ({ value }),
        (thrown: unknown) => ({ problem: problemOf(thrown) }),
      );
      // The frame says so when the server is away, and what was shown stays.
      const isNews = isFirst || next.problem?.code !== 'unreachable';
      if (isNews && !signal.aborted)
        setState((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
      if (!isLive) return;
      if (changesMade() === changes) await nextLook(signal, restAfter(performance.now() - start));
    }
  }

  useEffect(() => {
    const controller = new AbortController();
    setState(({ value }) => ({ value }));
    void keepLoaded(controller.signal);
    return () => controller.abort();
  }, [round, ...inputs]);
  return { ...state, reload: () => setRound((last) => last + 1) };
}

/** Loads at once, and again whenever one of `inputs` changes. An answer that comes too late is dropped. */
export function useLoad<Value>(load: Loader<Value>, inputs: unknown[] = []): Load<Value> {
  return useLoader(load, inputs, false);
}

/** The same, and it follows what other tabs and the terminal do. */
export function useLiveLoad<Value>(load: Loader<Value>, inputs: unknown[] = []): Load<Value> {
  return useLoader(load, inputs, true);
}
