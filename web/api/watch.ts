// The page asks again instead of listening: a browser has only six connections to a server, for all its tabs.
import { CHANGED_EVENT } from './client.ts';

export const LOOK_MS = 1500;

/** Resolves when it is time to ask again: after the pause or a change made here, and only while the tab is seen. */
export function nextLook(signal: AbortSignal, pauseMs: number = LOOK_MS): Promise<void> {
  return new Promise((resolve) => {
    const over = new AbortController();
    const look = (): void => {
      if (document.hidden && !signal.aborted) return;
      clearTimeout(timer);
      over.abort();
      resolve();
    };
    const timer = setTimeout(look, pauseMs);
    const until = { signal: over.signal };
    addEventListener(CHANGED_EVENT, look, until);
    document.addEventListener('visibilitychange', look, until);
    signal.addEventListener('abort', look, until);
  });
}
