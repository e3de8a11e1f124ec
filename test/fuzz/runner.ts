// Targets run in a thread of their own, because nothing else can stop a regular expression that does not end.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { buildSync } from 'esbuild';
import { packageRoot } from '../../src/system/package.ts';

export function startRunner(hangSeconds: number) {
  // Inside the package, where the bundle finds its dependencies.
  const cache = join(packageRoot(), '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'fuzz-'));
  const outfile = join(folder, 'worker.mjs');
  const entryPoints = [join(packageRoot(), 'test', 'fuzz', 'worker.ts')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
  let worker: Worker | undefined;

  async function faultOf(target: string, text: string): Promise<string | undefined> {
    // A thread's stack is otherwise four times that of the main one.
    worker ??= new Worker(outfile, { workerData: folder, resourceLimits: { stackSizeMb: 1 } });
    worker.postMessage([target, text]);
    const [fault] = await once(worker, 'message', { signal: AbortSignal.timeout(hangSeconds * 1000) }).catch(
      (error: Error) => [
        error.name === 'AbortError' ? `It gave no answer in ${hangSeconds} s.` : error.stack,
      ],
    );
    if (fault === undefined) return undefined;
    await worker.terminate();
    worker = undefined;
    return fault;
  }

  async function stop(): Promise<void> {
    await worker?.terminate();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  return { faultOf, stop };
}
