import { secretsIn } from '../../core/secrets/names.ts';
import type { RunEvent } from '../../core/events.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { clip, oneLine, plural } from '../../core/text.ts';
import { describeMember } from '../panel/member-line.ts';
import { asInvoked, log, styleFor, type Style } from '../terminal.ts';

/** Enough for a usual query or command to be seen whole. */
const DETAIL_LENGTH = 500;

/** The line that an event gets on standard error, if it gets one. */
function lineFor(event: RunEvent, style: Style, brief: (text: string) => string): string | undefined {
  switch (event.type) {
    case 'routed':
      return event.to
        ? `${style.cyan('→')} ${event.to} ${style.dim(`(${event.reason})`)}`
        : style.dim(`· no route: ${event.reason}`);
    case 'agent_started':
      if (event.via === 'root' || event.via === 'route' || event.via === 'member') return undefined;
      return `${style.cyan('→')} ${event.agent} ${style.dim(`(${event.via})`)}`;
    case 'tool_started':
      return `${style.cyan('•')} ${event.tool} ${style.dim(brief(JSON.stringify(event.args)))}`;
    case 'tool_finished':
      return event.result.isError
        ? `${style.red('✗')} ${event.tool}: ${brief(event.result.text)}`
        : undefined;
    case 'model_retried':
      return style.dim(`· trying again: ${brief(event.reason)}`);
    case 'panel_started':
      return style.dim(`· ${plural(event.members.length, 'member')}, ${plural(event.signals, 'signal')}`);
    case 'member_finished':
      return describeMember(event.report, style);
    case 'warning':
      return `${style.yellow('warning')}: ${asInvoked(event.message)}`;
    default:
      return undefined;
  }
}

/** A panel hands its own tools the whole input and every signal, which is not worth a line. */
function isPanelsOwnCall({ type, span }: RunEvent): boolean {
  return type.startsWith('tool_') && /\/(signals:[^/]+|member:[^/]+\/1)$/.test(span);
}

/** Shows a run as it goes: a line for each route, delegation, tool call and warning. */
export function createTrace({ quiet = false, write = log } = {}): (event: RunEvent) => void {
  const style = styleFor(process.stderr);
  const redact = createRedactor(secretsIn(process.env));
  const brief = (text: string): string => clip(oneLine(redact(text)), DETAIL_LENGTH);
  return (event) => {
    if (quiet && event.type !== 'warning') return;
    const line = isPanelsOwnCall(event) ? undefined : lineFor(event, style, brief);
    if (line) write(redact(line));
  };
}
