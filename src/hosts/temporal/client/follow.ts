// Stays with a workflow until it ends: shows its events, and carries its questions to a person and back.
import type { Entry } from '../../../replay/entries.ts';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError, WorkflowUpdateFailedError, type Client } from '@temporalio/client';
import type { ApprovalRequest, Approve } from '../../../core/approval.ts';
import { MusterError, toMusterError } from '../../../core/errors.ts';
import type { RunEvent, FinishedRun } from '../../../core/events.ts';
import {
  DECIDE_UPDATE,
  PROGRESS_QUERY,
  type Decision,
  type Progress,
  type PendingApproval,
} from '../protocol.ts';
import { endingOf, unfinished, type Sighting } from './ending.ts';

/** Only a worker can answer a query, and the result must not wait long for one. */
const LAST_LOOK_MS = 5000;

export interface Following {
  /** Ends the following, and not the run. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  approve?: Approve;
  /** How often to ask for events and questions. Absent means never. */
  pollMs?: number;
  inDoubt?: (request: ApprovalRequest) => 'repeat' | 'skip' | Promise<'repeat' | 'skip'>;
  /** What to do about a call that waits, when there is nobody to ask. */
  laterHint: (question: PendingApproval) => string;
}

/** Each call of the returned function passes on the new events, and gives the call that waits, if one does. */
function createLook(
  run: Sighting,
  onEvent: Following['onEvent'],
): () => Promise<PendingApproval | undefined> {
  let offset = 0;
  let partLine = '';
  return async function look(): Promise<PendingApproval | undefined> {
    const from = offset;
    // With no worker to answer, there is nothing to show for now. A lost server also fails the wait for the result.
    const progress = await run.handle.query<Progress, [number]>(PROGRESS_QUERY, from).catch(() => {});
    if (!progress) return undefined;
    // The last look may overlap the one before it.
    if (offset !== from) return look();
    run.soFar = progress.soFar;
    offset += progress.text.length;
    const lines = (partLine + progress.text).split('\n');
    partLine = lines.pop() ?? '';
    for (const entry of lines.map((line) => JSON.parse(line) as Entry)) {
      if ('event' in entry) onEvent?.(entry.event);
    }
    return progress.hasMore ? look() : progress.waiting;
  };
}

async function decide({ handle }: Sighting, decision: Decision): Promise<void> {
  try {
    await handle.executeUpdate(DECIDE_UPDATE, { args: [decision] });
  } catch (error) {
    // Somebody else has decided it, or the run has ended meanwhile.
    if (!(error instanceof WorkflowUpdateFailedError || error instanceof WorkflowNotFoundError)) throw error;
  }
}

async function answerTo(
  question: PendingApproval,
  following: Following,
  signal: AbortSignal,
): Promise<boolean> {
  const { approve, inDoubt, laterHint } = following;
  if (question.inDoubt && inDoubt) return (await inDoubt(question)) === 'repeat';
  if (!question.inDoubt && approve) return approve(question, signal);
  const message = question.inDoubt
    ? `${question.tool} was started earlier in this run, and may have had its effect.`
    : `${question.agent} wants to call ${question.tool}, which needs approval.`;
  throw new MusterError('needs_approval', message, { hint: laterHint(question) });
}

export async function follow(client: Client, run: Sighting, following: Following): Promise<FinishedRun> {
  const { signal, onEvent, pollMs } = following;
  const look = createLook(run, onEvent);
  const done = new AbortController();
  const stop = (): void => done.abort(signal?.reason);
  setMaxListeners(0, done.signal);

  /** Never returns. It throws when a call waits and there is nobody to ask. */
  async function watch(): Promise<never> {
    for (;;) {
      await sleep(pollMs, undefined, { signal: done.signal });
      for (let waiting; (waiting = await look());) {
        await decide(run, { span: waiting.span, approved: await answerTo(waiting, following, done.signal) });
      }
    }
  }

  let result: FinishedRun;
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    result = await client.withAbortSignal(done.signal, () =>
      Promise.race([endingOf(run), ...(pollMs === undefined ? [] : [watch()])]),
    );
  } catch (error) {
    if (signal?.aborted) return unfinished(run, toMusterError(signal.reason));
    // Nobody could be asked, or Ctrl-C came at a question, where it is an error and not a signal.
    if (error instanceof MusterError) return unfinished(run, error);
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
    done.abort();
  }
  if (onEvent) await client.withAbortSignal(AbortSignal.timeout(LAST_LOOK_MS), look);
  return result;
}
