import type { RunResult, Span } from '../../src/core/events.ts';
import type { MemberReport } from '../../src/core/findings.ts';
import { statusAfter, type ListedStatus } from '../../src/history/records.ts';
import type { Approval, StreamEvent } from '../../src/server/api-types.ts';
import type { TimedEvent } from '../api/streams.ts';
import {
  foldStep,
  isWithin,
  memberStatus,
  stopped,
  withoutRetraced,
  type Status,
  type Step,
} from './steps.ts';

export interface Member {
  name: string;
  status: Status;
  report?: MemberReport;
}

export interface Panel {
  span: Span;
  signals: number;
  members: Member[];
}

/** A run from its start or a resumption to its end or a cut. A wait for approval is part of it. */
export interface Attempt {
  steps: Step[];
  /** In milliseconds since 1970. */
  period?: [from: number, to: number];
}

/** All that is known of a run from its events so far. */
export interface RunProgress extends Attempt {
  earlier: Attempt[];
  /** The first panel of the run. */
  panel?: Panel;
  /** The text that has streamed in. */
  answer: string;
  approvals: Approval[];
  result?: RunResult;
  /** Its process died. */
  isCutOff?: boolean;
}

export const NOT_STARTED: RunProgress = { steps: [], earlier: [], answer: '', approvals: [] };

function foldPanel(panel: Panel | undefined, event: StreamEvent): Panel | undefined {
  if (event.type === 'panel_started' && !panel) {
    const members = event.members.map((name): Member => ({ name, status: 'waiting' }));
    return { span: event.span, signals: event.signals, members };
  }
  if (event.type !== 'member_started' && event.type !== 'member_finished') return panel;
  if (panel?.span !== event.span.slice(0, event.span.lastIndexOf('/'))) return panel;
  const report = event.type === 'member_finished' ? event.report : undefined;
  const changed: Member = { name: event.member, status: report ? memberStatus(report) : 'running', report };
  return {
    ...panel,
    members: panel.members.map((member) => (member.name === changed.name ? changed : member)),
  };
}

function halt(run: RunProgress): RunProgress {
  const panel = run.panel && { ...run.panel, members: run.panel.members.map(stopped) };
  return { ...run, panel, steps: run.steps.map(stopped), approvals: [] };
}

export function cutOff(run: RunProgress): RunProgress {
  return run.result ? run : { ...halt(run), isCutOff: true };
}

function withNewAttempt(run: RunProgress): RunProgress {
  const { steps, period, earlier } = halt(run);
  return { ...NOT_STARTED, earlier: [...earlier, { steps, period }] };
}

export function foldRun(before: RunProgress, event: TimedEvent): RunProgress {
  const isResumption = event.type === 'agent_started' && event.via === 'root' && before.steps.length > 0;
  const run = isResumption ? withNewAttempt(before) : before;
  switch (event.type) {
    case 'text_delta':
      return event.final ? { ...run, answer: run.answer + event.text } : run;
    case 'approval_requested':
      return { ...run, approvals: [...run.approvals, event] };
    case 'approval_settled':
      return {
        ...run,
        approvals: run.approvals.filter(({ approval_id }) => approval_id !== event.approval_id),
      };
    case 'run_finished':
      // One that was started elsewhere ends in order to wait.
      return event.result.waiting_for ? run : { ...halt(run), result: event.result };
    default: {
      const { at } = event;
      const startsOver = event.type === 'model_started' || event.type === 'model_retried';
      return {
        ...run,
        answer: startsOver ? '' : run.answer,
        steps: foldStep(run.steps, event, at),
        period: at ? [run.period?.[0] ?? at, at] : run.period,
        panel: foldPanel(run.panel, event),
      };
    }
  }
}

/** Each with only what happened in it. */
export function attemptsOf({ earlier, steps, period }: RunProgress): Attempt[] {
  return [...earlier, { steps, period }].map((attempt, index) => ({
    ...attempt,
    steps: withoutRetraced(
      attempt.steps,
      earlier.slice(0, index).flatMap((one) => one.steps),
    ),
  }));
}

export function statusOf({ result, approvals, isCutOff }: RunProgress): ListedStatus {
  if (result) return statusAfter(result);
  if (isCutOff) return 'interrupted';
  return approvals.length > 0 ? 'waiting' : 'running';
}

export function isLive(run: RunProgress): boolean {
  return !run.result && !run.isCutOff;
}

/** What a chat shows. It leaves out model calls, and what the title, a route or a member's card tells already. */
export function notableSteps(run: RunProgress): Step[] {
  const { panel } = run;
  return attemptsOf(run)
    .flatMap(({ steps }) => steps)
    .filter(({ kind, depth, span, via }) => {
      if (kind === 'warning') return true;
      const isInPanel = panel !== undefined && span !== panel.span && isWithin(span, panel.span);
      return depth > 0 && kind !== 'model' && via !== 'route' && !isInPanel;
    });
}

export const STATUS_WORDS: Record<ListedStatus, string> = {
  running: 'Running',
  waiting: 'Waiting for approval',
  completed: 'Completed',
  failed: 'Failed',
  cancelled: 'Stopped',
  interrupted: 'Interrupted',
};

/** One line, which is also what a screen reader hears. */
export function describeRun(run: RunProgress): string {
  const { steps, panel } = run;
  if (statusOf(run) !== 'running') return STATUS_WORDS[statusOf(run)];
  if (steps.length === 0) return 'Waiting to start';
  const reported = panel?.members.filter(({ report }) => report).length ?? 0;
  if (panel && reported < panel.members.length) return `${reported} of ${panel.members.length} members done`;
  return 'Working';
}
