import { useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_PIXELS = 80;

/** Keeps the end of the page in view as `content` grows, unless the reader has scrolled away from it. */
export function useStickToEnd(isOn: boolean, content: unknown[]): void {
  const last = useRef({ height: 0, count: 0 });
  useLayoutEffect(() => {
    const { scrollHeight: height } = document.documentElement;
    const wasAtEnd = scrollY + innerHeight >= last.current.height - NEAR_PIXELS;
    if (isOn && (wasAtEnd || content.length > last.current.count)) scrollTo(0, height);
    last.current = { height, count: content.length };
  }, [content]);
}
