import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { DefaultLogger, NativeConnection, Runtime, Worker, type LogEntry } from '@temporalio/worker';
import { messageOf } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import type { Reporter, Workspace } from '../../../core/workspace.ts';
import { unreachable, type Cluster } from '../cluster.ts';
import { createActivities, HEARTBEAT_MS, type Equip } from './activities.ts';
import { workflowBundle } from './bundle.ts';

/** A call that waits on a worker's own queue means that the worker is dead, so none may wait for a slot. */
const OWN_QUEUE_SLOTS = 10_000;

export interface WorkerSettings {
  /** Model and tool calls at once. */
  concurrency: number;
  /** How long the calls under way may take, once the signal has aborted. */
  graceSeconds: number;
  signal: AbortSignal;
  onReady: () => void;
}

function logTo(reporter: Reporter, { message, meta = {} }: LogEntry): void {
  // The worker's own queue is for calls only.
  if (message.startsWith('No workflows registered')) return;
  const parts: unknown[] = [meta.workflowId, message, meta.error && messageOf(meta.error)];
  reporter.warn(oneLine(parts.filter(Boolean).join(': ')));
}

/** Takes runs and their calls from the queue until the signal aborts. */
export async function runWorker(
  workspace: Workspace,
  cluster: Cluster,
  equip: Equip,
  { concurrency, graceSeconds, signal, onReady }: WorkerSettings,
): Promise<void> {
  Runtime.install({
    logger: new DefaultLogger('WARN', (entry) => logTo(workspace.reporter, entry)),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    shutdownSignals: [],
  });
  const bundle = await workflowBundle(workspace.home);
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

  async function serveSharedQueue(): Promise<void> {
    const shared = await Worker.create({
      ...common,
      taskQueue: cluster.taskQueue,
      workflowBundle: bundle,
      maxConcurrentActivityTaskExecutions: concurrency,
      // How long a run waits for the worker that held it last, before another takes it over.
      stickyQueueScheduleToStartTimeout: '3 s',
    });
    onReady();
    await shared.runUntil(async () => signal.aborted || once(signal, 'abort'));
  }

  try {
    // This one goes first: a worker with workflows that the server refuses leaves a thread running for ever.
    const own = await Worker.create({
      ...common,
      taskQueue: ownQueue,
      maxConcurrentActivityTaskExecutions: OWN_QUEUE_SLOTS,
      maxConcurrentActivityTaskPolls: 2,
    });
    await own.runUntil(serveSharedQueue);
  } catch (error) {
    throw unreachable(cluster, error);
  } finally {
    await connection.close();
  }
}
