import type { Agree } from '../../core/approval.ts';
import { filesOf, type Plan } from '../../core/plan.ts';
import type { Workspace } from '../../core/workspace.ts';
import { hasDamagedRecord, installAround, type Install } from '../installs/installed.ts';

/** Agents that the user wrote, and bundled ones, need none. One whose origin cannot be read does. */
function needsConsent(install: Install | undefined): install is Install {
  return install !== undefined && (install.record?.origin !== undefined || hasDamagedRecord(install));
}

/**
 * Asks before anything from an added registry runs code or is sent a variable, however the plan reached it.
 * Resolves once the user has agreed, now or earlier, to exactly what the plan holds.
 */
export async function ensureConsent(workspace: Workspace, plan: Plan, agree: Agree): Promise<void> {
  const agents = Object.values(plan.agents);
  const byFolder = new Map<string, { install: Install; files: Set<string> }>();
  for (const file of filesOf(plan)) {
    const install = installAround(workspace, file);
    if (!needsConsent(install)) continue;
    const group = byFolder.get(install.folder) ?? { install, files: new Set<string>() };
    byFolder.set(install.folder, group);
    group.files.add(file);
  }
  for (const group of byFolder.values()) {
    const { askConsent } = await import('./ask.ts');
    await askConsent(workspace, group.install, agents, group.files, agree);
  }
}
