import { serveQueue } from '../../app/worker.ts';
import { clusterOf, type ClusterFlags } from '../../hosts/temporal/cluster.ts';
import { allowSlowStop, type Cli, type Outcome } from '../command.ts';

/** With the time to hand back what is left, this fits the 30 s that service managers usually allow. */
const GRACE_SECONDS = 20;

export async function worker(cli: Cli, flags: ClusterFlags & { concurrency: number }): Promise<Outcome> {
  const { workspace, signal } = cli;
  const { concurrency } = flags;
  const cluster = clusterOf(workspace, flags);
  const { connection, namespace, taskQueue } = cluster;

  function onReady(): void {
    allowSlowStop(GRACE_SECONDS + 8);
    signal.addEventListener('abort', () => workspace.reporter.note('Finishing the calls under way…'));
    workspace.reporter.note(
      `Ready: task queue ${taskQueue} in ${namespace} at ${connection.address}, ${concurrency} calls at once.\n` +
        'Whoever can reach that queue can run commands here.',
    );
  }

  await serveQueue(workspace, cluster, { concurrency, graceSeconds: GRACE_SECONDS, signal, onReady });
  return { json: { status: 'stopped', address: connection.address, namespace, task_queue: taskQueue } };
}
