import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Moves the focus to an element when it appears. */
export function useFocus<Target extends HTMLElement>(
  isWanted = true,
  options?: FocusOptions,
): RefObject<Target> {
  const target = useRef<Target>(null);
  useLayoutEffect(() => {
    if (isWanted) target.current?.focus(options);
  }, [isWanted]);
  return target;
}
