import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { DefaultLogger, NativeConnection, Runtime, Worker, type LogEntry } from '@temporalio/worker';
import { messageOf } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import type { Workspace } from '../../../core/workspace.ts';
import { packageRoot } from '../../../system/package.ts';
import { unreachable, type Cluster } from '../cluster.ts';
import { createActivities, HEARTBEAT_MS, type Equip } from './activities.ts';

/** A run takes a call that waits on the worker's own queue for a dead worker, so none may wait for a slot. */
const OWN_QUEUE_SLOTS = 10_000;

export interface WorkerSettings {
  /** Model and tool calls at once. */
  concurrency: number;
  /** How long the calls under way may take, once the signal has aborted. */
  graceSeconds: number;
  signal: AbortSignal;
  onReady(): void;
}

/** The engine as one module. The SDK adds its own runtime at each start, since that must match its version. */
export function workflowsPath(): string {
  return join(packageRoot(), 'dist', 'workflow.js');
}

function describeEntry({ message, meta = {} }: LogEntry): string {
  const parts: unknown[] = [meta.workflowId, message, meta.error && messageOf(meta.error)];
  return oneLine(parts.filter(Boolean).join(': '));
}

/** Takes runs and their calls from the queue until the signal aborts. */
export async function runWorker(
  workspace: Workspace,
  cluster: Cluster,
  equip: Equip,
  { concurrency, graceSeconds, signal, onReady }: WorkerSettings,
): Promise<void> {
  Runtime.install({
    logger: new DefaultLogger('WARN', (entry) => workspace.reporter.warn(describeEntry(entry))),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    shutdownSignals: [],
  });
  const connection = await NativeConnection.connect(cluster.connection).catch((error: unknown) => {
    throw unreachable(cluster, error);
  });
  const ownQueue = `${cluster.taskQueue}@${hostname()}-${randomUUID()}`;
  const common = {
    connection,
    namespace: cluster.namespace,
    activities: createActivities(workspace, equip, ownQueue),
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    shutdownGraceTime: graceSeconds * 1000,
  };

  try {
    const shared = await Worker.create({
      ...common,
      taskQueue: cluster.taskQueue,
      workflowsPath: workflowsPath(),
      maxConcurrentActivityTaskExecutions: concurrency,
      // How long a run waits for the worker that held it last, before another takes it over.
      stickyQueueScheduleToStartTimeout: '3 s',
    });
    const own = await Worker.create({
      ...common,
      taskQueue: ownQueue,
      maxConcurrentActivityTaskExecutions: OWN_QUEUE_SLOTS,
      maxConcurrentActivityTaskPolls: 2,
    });
    const stopped = new Promise<void>((resolve) => {
      if (signal.aborted) resolve();
      signal.addEventListener('abort', () => resolve());
    });
    onReady();
    await own.runUntil(shared.runUntil(stopped));
  } catch (error) {
    throw unreachable(cluster, error);
  } finally {
    // It refuses to close under a worker that never ran, and the error that led here matters more.
    await connection.close().catch(() => {});
  }
}
