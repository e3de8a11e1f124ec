import { CAPABLE_MODEL_HINT } from '../../core/model.ts';
import type { Workspace } from '../../core/workspace.ts';

export interface LocalCheck {
  name: string;
  ok: boolean;
  detail: string;
  hint?: string;
}

/** What `doctor` shows of the embedded models. Nothing is downloaded or loaded. */
export async function localStatus(workspace: Workspace): Promise<LocalCheck[]> {
  const detail = `None is installed in ${workspace.home}.`;
  return [{ name: 'Embedded model', ok: false, detail, hint: CAPABLE_MODEL_HINT }];
}
