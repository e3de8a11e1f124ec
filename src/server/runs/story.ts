// A run that waits is ended, and later started again from its record. Its stream tells it as one run with a pause.
import type { RunEvent } from '../../core/events.ts';
import type { StoredApproval } from '../../history/records.ts';
import type { Approval, StreamEvent, Timeline } from '../api-types.ts';
import { idAfter } from './event-ids.ts';

export function questionOf({ call, span }: StoredApproval): Approval {
  const { approval_id, agent, tool, arguments: args, in_doubt } = call;
  return { approval_id, kind: 'tool', span, agent, tool, args, ...(in_doubt && { in_doubt }) };
}

function isPause(event: StreamEvent): boolean {
  const error =
    event.type === 'agent_finished' ? event.error : event.type === 'member_finished' && event.report.cause;
  return Boolean(error && error.code === 'needs_approval');
}

function keyOf(event: RunEvent): string {
  return `${event.type} ${event.span} ${event.type === 'warning' ? event.message : ''}`;
}

/** Gives each event of a run its id, and holds back what only a pause has caused. */
export class Story {
  lastId = 0;
  /** The outline of this attempt so far, which it goes through again after a pause. Calls are not repeated. */
  #outline = new Set<string>();
  #toldBefore = new Set<string>();
  #isPaused = false;

  /** Gives no id for an event that is not to be sent. */
  take(event: StreamEvent): number | undefined {
    this.lastId = idAfter(this.lastId, event);
    if (!('span' in event) || /^(model|tool|text|approval)_/.test(event.type)) return this.lastId;
    if (event.type === 'agent_started' && event.via === 'root') {
      // After a failure or a kill it is a new attempt, which is told from its start.
      if (!this.#isPaused) this.#outline = new Set();
      this.#toldBefore = new Set(this.#outline);
      this.#isPaused = false;
    }
    if (isPause(event)) {
      this.#isPaused ||= !event.span.includes('/');
      return undefined;
    }
    const key = keyOf(event as RunEvent);
    this.#outline.add(key);
    return this.#toldBefore.has(key) ? undefined : this.lastId;
  }
}

export interface Told {
  id: number;
  at: number;
  event: StreamEvent;
}

function approvalEvents(approval: StoredApproval): { at: number; event: StreamEvent }[] {
  const { call, answer } = approval;
  const asked = {
    at: Date.parse(call.asked_at),
    event: { type: 'approval_requested', ...questionOf(approval) } as const,
  };
  if (!answer) return [asked];
  const settled = {
    type: 'approval_settled',
    approval_id: call.approval_id,
    approved: answer.decision === true,
  } as const;
  return [asked, { at: answer.at, event: settled }];
}

/** What the history has of a run, without its end. The story can then be carried on. */
export function retell({ events }: Timeline, approvals: StoredApproval[]): { story: Story; told: Told[] } {
  const story = new Story();
  const passing = approvals.flatMap(approvalEvents).sort((a, b) => a.at - b.at);
  const merged: Omit<Told, 'id'>[] = [];
  for (const stored of events) {
    while (passing[0] && passing[0].at < stored.at) merged.push(...passing.splice(0, 1));
    merged.push(stored);
  }
  const told = [...merged, ...passing].flatMap(({ at, event }) => {
    const id = story.take(event);
    return id === undefined ? [] : { id, at, event };
  });
  return { story, told };
}
