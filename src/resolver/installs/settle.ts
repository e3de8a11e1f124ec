import { existsSync } from 'node:fs';
import { messageOf } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { stagingFolder } from './installed.ts';

/** Waits for a change that is under way, and clears up after one that was killed. Otherwise it costs two `stat`s. */
export async function settle(workspace: Workspace): Promise<void> {
  const staging = stagingFolder(workspace);
  if (!existsSync(staging) && !existsSync(`${staging}.lock`)) return;
  const { withStaging } = await import('./staging.ts');
  await withStaging(workspace, 'clear up after an interrupted install', async () => {}).catch(
    (error: unknown) => workspace.reporter.warn(messageOf(error)),
  );
}
