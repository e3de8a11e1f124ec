// A run's events as a tree of steps, flattened in reading order. The chat and the timeline both show these.
import type { RunEvent, Span, Via } from '../../src/core/events.ts';
import type { MemberReport } from '../../src/core/findings.ts';
import { plural } from '../../src/core/text.ts';
import { hintOnThePage } from './advice.ts';
import { asText, facts, formatTokens } from './format.ts';

export type Status = 'waiting' | 'running' | 'done' | 'failed' | 'warning' | 'stopped';

export interface Step {
  /** Counts in the order of arrival, and so stays the same as steps come in above it. */
  id: number;
  kind: 'agent' | 'member' | 'model' | 'tool' | 'route' | 'warning';
  span: Span;
  depth: number;
  title: string;
  detail: string;
  status: Status;
  /** For an agent. */
  via?: Via;
  input?: string;
  output?: string;
  startedAt?: number;
  endedAt?: number;
}

type Opening = Pick<Step, 'kind' | 'title'> & Partial<Pick<Step, 'detail' | 'status' | 'via' | 'input'>>;
type Closing = Pick<Step, 'kind' | 'status'> & Partial<Pick<Step, 'detail' | 'output'>>;

export function isWithin(span: Span, outer: Span): boolean {
  return span === outer || span.startsWith(`${outer}/`);
}

export function memberStatus({ status }: MemberReport): Status {
  if (status === 'ok') return 'done';
  return status === 'cancelled' ? 'stopped' : 'failed';
}

export function memberOutcome({ status, findings, dropped }: MemberReport): string {
  if (status !== 'ok') return status.replace('_', ' ');
  return facts(plural(findings, 'finding'), dropped.length > 0 && `${dropped.length} dropped`);
}

function openingOf(event: RunEvent): Opening | undefined {
  switch (event.type) {
    case 'agent_started':
      if (event.via === 'member') return undefined;
      return {
        kind: 'agent',
        title: event.agent,
        via: event.via,
        detail: event.via === 'root' ? '' : `by ${event.via}`,
      };
    case 'member_started':
      return { kind: 'member', title: event.member };
    case 'model_started':
      return { kind: 'model', title: event.model };
    case 'tool_started':
      return { kind: 'tool', title: event.tool, input: asText(event.args) };
    case 'tool_declined': {
      const detail = event.reason ? `declined: ${event.reason}` : 'declined';
      return { kind: 'tool', title: event.tool, detail, status: 'stopped', input: asText(event.args) };
    }
    case 'routed':
      return { kind: 'route', title: event.to ?? 'none', detail: event.reason, status: 'done' };
    case 'model_retried':
      return { kind: 'warning', title: '', detail: `Trying again: ${event.reason}`, status: 'warning' };
    case 'warning':
      return {
        kind: 'warning',
        title: '',
        detail: hintOnThePage(event.message) || event.message,
        status: 'warning',
      };
    default:
      return undefined;
  }
}

function closingOf(event: RunEvent): Closing | undefined {
  switch (event.type) {
    case 'agent_finished':
      if (!event.error) return { kind: 'agent', status: 'done' };
      if (event.error.code === 'cancelled') return { kind: 'agent', status: 'stopped' };
      return { kind: 'agent', status: 'failed', output: event.error.message };
    case 'member_finished': {
      const { report } = event;
      const output = report.cause?.message;
      return { kind: 'member', status: memberStatus(report), detail: memberOutcome(report), output };
    }
    case 'model_finished': {
      const { usage, message } = event.reply;
      return { kind: 'model', status: 'done', detail: formatTokens(usage), output: message.text };
    }
    case 'tool_finished':
      return { kind: 'tool', status: event.result.isError ? 'failed' : 'done', output: event.result.text };
    default:
      return undefined;
  }
}

/** Puts a step last among its parent's, so that work done side by side is not interleaved. */
function openStep(steps: Step[], opening: Opening, span: Span, at?: number): Step[] {
  const parent = steps.findLastIndex(
    (step) => (step.kind === 'agent' || step.kind === 'member') && isWithin(span, step.span),
  );
  const depth = (steps[parent]?.depth ?? -1) + 1;
  const next = steps.findIndex((step, index) => index > parent && step.depth < depth);
  const step: Step = {
    id: steps.length,
    span,
    depth,
    detail: '',
    status: 'running',
    startedAt: at,
    ...opening,
  };
  return steps.toSpliced(next < 0 ? steps.length : next, 0, step);
}

function closeStep(steps: Step[], closing: Closing, span: Span, at: number | undefined): Step[] {
  return steps.map((step) => {
    if (step.status !== 'running' || !isWithin(step.span, span)) return step;
    if (step.span === span && step.kind === closing.kind) return { ...step, ...closing, endedAt: at };
    // A call that fails or is cancelled has no event of its own: it ends with whatever it was part of.
    return { ...step, status: closing.status === 'failed' ? 'failed' : 'stopped', endedAt: at };
  });
}

export function foldStep(steps: Step[], event: RunEvent, at?: number): Step[] {
  const opening = openingOf(event);
  // A call that a wait for approval cut off starts again in the same place.
  const isAgain = ({ span, kind }: Step): boolean => span === event.span && kind === opening?.kind;
  if (opening)
    return openStep(
      steps.map((step) => (isAgain(step) ? stopped(step) : step)),
      opening,
      event.span,
      at,
    );
  const closing = closingOf(event);
  return closing ? closeStep(steps, closing, event.span, at) : steps;
}

export function stopped<Item extends { status: Status }>(item: Item): Item {
  return item.status === 'running' || item.status === 'waiting' ? { ...item, status: 'stopped' } : item;
}

/** A resumed run walks again through what it had finished, on stored answers. That is no work, so it is left out. */
export function withoutRetraced(steps: Step[], earlier: Step[]): Step[] {
  const keyOf = ({ kind, span, title, detail }: Step): string => [kind, span, title, detail].join('\n');
  const isCall = ({ kind }: Step): boolean => kind === 'model' || kind === 'tool';
  const finished = new Set(
    earlier.filter(({ status }) => status === 'done' || status === 'warning').map(keyOf),
  );
  const calls = steps.filter(isCall);
  const hasWorked = ({ kind, span }: Step): boolean =>
    (kind === 'agent' || kind === 'member') && calls.some((call) => isWithin(call.span, span));
  return steps.filter((step) => isCall(step) || !finished.has(keyOf(step)) || hasWorked(step));
}
