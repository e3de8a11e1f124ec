import { useRef, useState } from 'preact/hooks';
import { problemOf, type Problem } from '../api/client.ts';

export interface Action {
  isBusy: boolean;
  problem?: Problem;
  /** Does nothing while earlier work goes on, so a double click acts once. */
  perform: (work: () => Promise<unknown>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'perform'>>({ isBusy: false });
  const isTaken = useRef(false);
  function perform(work: () => Promise<unknown>): void {
    if (isTaken.current) return;
    isTaken.current = true;
    setState({ isBusy: true });
    void work()
      .then(() => undefined, problemOf)
      .then((problem) => {
        isTaken.current = false;
        setState({ isBusy: false, problem });
      });
  }
  return { ...state, perform };
}
