import type { FinishedRun } from '../../../core/events.ts';
import {
  Client,
  Connection,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type WorkflowIdReusePolicy,
} from '@temporalio/client';
import { MusterError, type ErrorData } from '../../../core/errors.ts';
import { agentOf } from '../../../core/plan.ts';
import { unreachable, type Cluster } from '../cluster.ts';
import { checkSize, WORKFLOW, type Job } from '../protocol.ts';
import { endingOf, firstSighting } from './ending.ts';
import { follow, type Following } from './follow.ts';

/** `TASK_QUEUE_TYPE_WORKFLOW`, whose enum is in a package that the client does not export. */
const WORKFLOW_TASKS = 1;
/** Started, scheduled and terminated. Such an execution has no journal, and cannot be asked for one. */
const EVENTS_WITHOUT_A_WORKER = 3;

export interface TemporalClient {
  hasWorkers(): Promise<boolean>;
  /**
   * Starts the job, unless a run of this id exists: the server's refusal of a second one is what makes a row run once.
   * One that has ended in an error goes on from its finished calls if `repeatIf` says so.
   */
  start(id: string, job: Job, repeatIf?: (error: ErrorData) => boolean): Promise<void>;
  /** The name of the agent that a run was started with. */
  agentOf(id: string): Promise<string>;
  follow(id: string, agent: string, following: Following): Promise<FinishedRun>;
  cancel(id: string): Promise<void>;
  close(): Promise<void>;
}

export async function connectClient(cluster: Cluster): Promise<TemporalClient> {
  const { namespace, taskQueue } = cluster;
  const fail = (error: unknown): never => {
    throw unreachable(cluster, error);
  };
  const connection = await Connection.connect({ ...cluster.connection, connectTimeout: '5 s' }).catch(fail);
  const client = new Client({ connection, namespace });

  async function tryStart(id: string, job: Job, reuse: WorkflowIdReusePolicy): Promise<boolean> {
    try {
      await client.workflow.start(WORKFLOW, {
        workflowId: id,
        workflowIdReusePolicy: reuse,
        taskQueue,
        args: [job],
        memo: { agent: agentOf(job.plan).name, earlier: job.earlier },
      });
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    }
  }

  async function start(...[id, job, repeatIf]: Parameters<TemporalClient['start']>): Promise<void> {
    checkSize(job, 'The input, with its agent,');
    if ((await tryStart(id, job, 'REJECT_DUPLICATE')) || !repeatIf) return;
    const handle = client.workflow.getHandle(id);
    const { status, runId, historyLength, memo } = await handle.describe();
    if (status.name === 'RUNNING') return;
    const { error } = await endingOf(firstSighting(handle, agentOf(job.plan).name));
    if (!error || !repeatIf(error)) return;
    const earlier = historyLength > EVENTS_WITHOUT_A_WORKER ? runId : (memo?.earlier as string | undefined);
    await tryStart(id, { ...job, earlier }, 'ALLOW_DUPLICATE_FAILED_ONLY');
  }

  async function nameOfAgent(id: string): Promise<string> {
    try {
      const { type, memo } = await client.workflow.getHandle(id).describe();
      if (type === WORKFLOW) return String(memo?.agent);
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    }
    throw new MusterError('run_not_found', `There is no run ${id} in the namespace ${namespace}.`, {
      hint: "Check the id and --namespace. Temporal forgets a run when the namespace's retention period ends.",
    });
  }

  return {
    async hasWorkers() {
      const request = { namespace, taskQueue: { name: taskQueue }, taskQueueType: WORKFLOW_TASKS };
      const { pollers } = await connection.workflowService.describeTaskQueue(request).catch(fail);
      return pollers.length > 0;
    },
    start: (...args) => start(...args).catch(fail),
    agentOf: (id) => nameOfAgent(id).catch(fail),
    follow: (id, agent, following) =>
      follow(client, firstSighting(client.workflow.getHandle(id), agent), following).catch(fail),
    async cancel(id) {
      await client.workflow
        .getHandle(id)
        .cancel()
        .catch((error: unknown) => error instanceof WorkflowNotFoundError || fail(error));
    },
    close: () => connection.close(),
  };
}
