import { useState } from 'preact/hooks';
import type { Source } from '../../../src/server/change-types.ts';

/** A text that is being edited, and the file as it was when that began. */
export interface Draft {
  base: Source;
  text: string;
}

/** It is kept for as long as the tab, so that leaving the view or a reload loses nothing. */
export function useDraft(agent: string, file: string): [Draft | undefined, (draft?: Draft) => void] {
  const key = `muster.draft.1 ${agent} ${file}`;
  const [draft, setDraft] = useState(
    () => (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Draft | null) ?? undefined,
  );
  function keep(next?: Draft): void {
    const edited = next?.text === next?.base.text ? undefined : next;
    setDraft(edited);
    if (edited) sessionStorage.setItem(key, JSON.stringify(edited));
    else sessionStorage.removeItem(key);
  }
  return [draft, keep];
}
