import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packageRoot } from '../../src/system/package.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { SERVER, startWorker } from './workers.ts';

/** All workers share it, so that the workflow is bundled once. */
export const WORKER_HOME = join(packageRoot(), '.cache', 'worker-home');
export const SHOP_SERVER = join(packageRoot(), 'test', 'fixtures', 'mcp', 'stdio.mjs');

export const agent = (name: string, more = '') => `name: ${name}\ninstruction: You are ${name}.\n${more}`;

export const newQueue = () => ['--temporal', SERVER, '--task-queue', randomUUID()];

/** A worker with the sandbox's model, until the test ends. */
export async function workerFor(box: Sandbox, flags: string[], env = {}) {
  const worker = await startWorker(flags, { env: { ...box.env, MUSTER_HOME: WORKER_HOME, ...env } });
  onTestFinished(async () => {
    await worker.stop();
  });
  return worker;
}

/** A run's history in Temporal's own JSON, where payloads are base64. */
export async function historyOf(id: string): Promise<string> {
  const { Client, Connection } = await import('@temporalio/client');
  const { historyToJSON } = await import('@temporalio/common/proto-utils');
  const connection = await Connection.connect({ address: SERVER });
  const handle = new Client({ connection }).workflow.getHandle(id);
  return historyToJSON(await handle.fetchHistory().finally(() => connection.close()));
}

export function mapPayloads(history: string, change: (text: string) => string): string {
  return JSON.stringify(JSON.parse(history), (key, value) =>
    key === 'data' && typeof value === 'string'
      ? Buffer.from(change(Buffer.from(value, 'base64').toString())).toString('base64')
      : value,
  );
}

/** All that Temporal has stored of a run's inputs and results. */
export async function storedText(id: string): Promise<string> {
  let stored = '';
  mapPayloads(await historyOf(id), (text) => ((stored += text), text));
  return stored;
}
