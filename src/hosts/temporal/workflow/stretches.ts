import { CancellationScope, sleep, workflowInfo } from '@temporalio/workflow';
import type { Host } from '../../../core/host.ts';
import { interceptHost } from '../../../core/intercept.ts';

const CALLS_AT_A_STRETCH = 500;

/**
 * Temporal gives a workflow five seconds of the processor for one task. Thousands of calls at once would take more,
 * and so would thousands of reused answers, which never wait. So a timer ends the task now and then.
 */
export function inStretches(): (host: Host) => Host {
  let stretch = { startedAt: 0, calls: 0 };
  let rest: Promise<void> | undefined;

  async function restAfter(earlier: Promise<void> | undefined): Promise<void> {
    await earlier;
    await CancellationScope.nonCancellable(() => sleep(1));
  }

  return (host) =>
    interceptHost(host, (call, proceed) => {
      // Like the turnstile, this holds up no call with effects whose start is in the journal.
      if (call.method === 'callTool' && !call.args[0].readOnly) return proceed();
      const { historyLength } = workflowInfo();
      if (stretch.startedAt !== historyLength) stretch = { startedAt: historyLength, calls: 0 };
      if (++stretch.calls % CALLS_AT_A_STRETCH === 0) rest = restAfter(rest);
      return rest ? rest.then(proceed) : proceed();
    });
}
