import { useEffect, useRef, useState } from 'preact/hooks';
import type { WorkEvent } from '../../src/server/api-types.ts';
import { problemOf, UNREACHABLE } from '../api/client.ts';
import { followWork } from '../api/streams.ts';
import { BEGUN, endedBy, foldWork, isUnderWay, STOPPED, type Work } from '../state/work.ts';

export interface Worker<Result> {
  work?: Work<Result>;
  isBusy: boolean;
  start: (path: string, body?: object, onResult?: (result: Result) => void) => void;
  stop: () => void;
  clear: () => void;
}

/** Slow work on the server, which stops it when nobody waits for it any more. */
export function useWork<Result>(earlier?: () => Work<Result> | undefined): Worker<Result> {
  const [work, setWork] = useState(earlier);
  const current = useRef<AbortController>();
  useEffect(() => () => current.current?.abort(), []);

  function start(path: string, body: object = {}, onResult?: (result: Result) => void): void {
    current.current?.abort();
    const { signal } = (current.current = new AbortController());
    function take(event: WorkEvent<Result>): void {
      setWork((last) => last && foldWork(last, event));
      if (event.type === 'result') onResult?.(event.result);
    }
    setWork(BEGUN);
    void followWork(path, body, take, signal)
      // This counts only if the stream has ended with no result.
      .then(() => UNREACHABLE, problemOf)
      .then((problem) => signal.aborted || setWork((last) => last && endedBy(problem, last)));
  }

  function stop(): void {
    current.current?.abort();
    setWork((last) => last && endedBy(STOPPED, last));
  }
  return { work, isBusy: isUnderWay(work), start, stop, clear: () => setWork(undefined) };
}
