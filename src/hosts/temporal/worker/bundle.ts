import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { writeFileAtomic } from '../../../system/files.ts';
import { packageRoot } from '../../../system/package.ts';

/**
 * The SDK takes a stack trace for every promise, which costs more than all else that the workflow does. It freezes
 * `Error` before the workflow loads, so the bundle itself turns them off, after the SDK's own first line.
 */
function withoutStackTraces(code: string): { code: string } {
  return { code: code.replace('\n', '\nError.stackTraceLimit = 0;') };
}

/**
 * The engine with the SDK's own runtime. That must match the installed SDK, so the two cannot be joined
 * when Muster is built. It takes some seconds, so the result is kept, where the home can be written.
 */
export async function workflowBundle(home: string): Promise<{ code: string }> {
  const workflowsPath = join(packageRoot(), 'dist', 'workflow.js');
  const require = createRequire(workflowsPath);
  const manifests = ['worker', 'workflow'].map((name) => require.resolve(`@temporalio/${name}/package.json`));
  const hash = createHash('sha256');
  for (const file of [workflowsPath, ...manifests]) hash.update(await readFile(file));
  const kept = join(home, 'cache', 'workflows', `${hash.digest('hex').slice(0, 32)}.js`);

  try {
    return withoutStackTraces(await readFile(kept, 'utf8'));
  } catch {
    const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
    await writeFileAtomic(kept, code).catch(() => {});
    return withoutStackTraces(code);
  }
}
