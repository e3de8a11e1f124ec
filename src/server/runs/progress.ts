import type { StreamEvent } from '../api-types.ts';

/** A line for protocols that show progress as text. Most events have none. */
export function progressOf(event: StreamEvent): string | undefined {
  switch (event.type) {
    case 'agent_started':
      return event.via === 'member' ? undefined : `Started ${event.agent}`;
    case 'model_started':
      return `Asking ${event.model}`;
    case 'tool_started':
      return `Calling ${event.tool}`;
    case 'member_finished':
      return `${event.member}: ${event.report.status}`;
    case 'warning':
      return `Warning: ${event.message}`;
    default:
      return undefined;
  }
}
