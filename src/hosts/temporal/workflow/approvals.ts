import { condition, defineUpdate, setHandler } from '@temporalio/workflow';
import type { Span } from '../../../core/events.ts';
import { DECIDE_UPDATE, type Decision, type PendingApproval } from '../protocol.ts';
import type { Clock } from './clock.ts';

export interface Approvals {
  /** Waits for an update that decides it, for as long as that takes. */
  ask(request: PendingApproval): Promise<boolean>;
  oldest(): PendingApproval | undefined;
}

export function createApprovals(clock: Clock): Approvals {
  const waiting = new Map<Span, PendingApproval>();
  const granted = new Set<Span>();

  setHandler(
    defineUpdate<void, [Decision]>(DECIDE_UPDATE),
    ({ span, approved }) => {
      if (waiting.delete(span) && approved) granted.add(span);
    },
    {
      validator({ span, approved }) {
        if (typeof approved !== 'boolean') throw new Error('`approved` must be true or false.');
        if (!waiting.has(span)) throw new Error(`No call at ${span} waits for approval.`);
      },
    },
  );

  return {
    async ask(request) {
      const { span } = request;
      waiting.set(span, request);
      try {
        await clock.pausedFor(() => condition(() => !waiting.has(span)));
        return granted.delete(span);
      } finally {
        waiting.delete(span);
      }
    },
    oldest: () => waiting.values().next().value,
  };
}
