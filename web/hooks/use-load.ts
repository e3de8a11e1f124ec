import { useEffect, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../api/client.ts';

export interface Load<Value> {
  /** The last one stays while the next is on its way, so that the page does not flicker. */
  value?: Value;
  problem?: Problem;
  reload: () => void;
}

/** Loads at once, and again whenever one of `inputs` changes. An answer that comes too late is dropped. */
export function useLoad<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  inputs: unknown[] = [],
): Load<Value> {
  const [state, setState] = useState<Omit<Load<Value>, 'reload'>>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    setState(({ value }) => ({ value }));
    load(signal).then(
      (value) => signal.aborted || setState({ value }),
      (thrown: unknown) => signal.aborted || setState({ problem: problemOf(thrown) }),
    );
    return () => controller.abort();
  }, [round, ...inputs]);
  return { ...state, reload: () => setRound((last) => last + 1) };
}
