import { useLayoutEffect, useState, type Dispatch, type StateUpdater } from 'preact/hooks';

const kept = new Map<string, string>();

/** A field's text, which is still there after a look at another view. */
export function useTyped(field: string, initial = ''): [string, Dispatch<StateUpdater<string>>] {
  const [text, setText] = useState(kept.get(field) ?? initial);
  useLayoutEffect(() => void kept.set(field, text), [text]);
  return [text, setText];
}
