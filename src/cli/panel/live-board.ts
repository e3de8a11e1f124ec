import { padded } from '../columns.ts';
import type { RunEvent } from '../../core/events.ts';
import type { MemberReport } from '../../core/findings.ts';
import { clip, oneLine } from '../../core/text.ts';
import { harmless, styleFor, type Style } from '../terminal.ts';
import { formatSeconds, outcomeOf } from './member-line.ts';

const FRAME_MS = 100;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** A line that is too long is cut by the terminal instead of wrapping, which would spoil the redraw. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];

export interface Seat {
  name: string;
  startedAt?: number;
  latest: string;
  report?: MemberReport;
}

export interface LiveBoard {
  /** Whether the board shows this event, so that it needs no line of its own. */
  takes(event: RunEvent): boolean;
  /** Makes room for a line; the next frame draws the board under it. */
  erase(): void;
  pause<T>(work: () => Promise<T>): Promise<T>;
  stop(): void;
}

/** With too little room, those at work are shown first, and then those that failed. */
function urgency({ startedAt, report }: Seat): number {
  if (report) return report.status === 'ok' ? 3 : 1;
  return startedAt === undefined ? 2 : 0;
}

export function drawBoard(
  seats: Seat[],
  size: { columns: number; rows: number },
  now: number,
  style: Style,
): string[] {
  const chosen = new Set(
    seats.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, Math.max(1, size.rows - 3)),
  );
  const longest = [...chosen].reduce((most, { name }) => Math.max(most, name.length), 0);
  const nameWidth = Math.min(longest, Math.floor(size.columns / 3));
  const spinner = style.cyan(SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length));

  const rows = seats
    .filter((seat) => chosen.has(seat))
    .map(({ name, startedAt, latest, report }) => {
      const unfinished = startedAt === undefined ? style.dim('·') : spinner;
      const mark = report ? (report.status === 'ok' ? style.green('✓') : style.red('✗')) : unfinished;
      const time = startedAt === undefined ? '' : formatSeconds(report?.duration_ms ?? now - startedAt);
      const detail = report
        ? outcomeOf(report)
        : startedAt === undefined
          ? 'waiting'
          : oneLine(latest) || 'working';
      const room = Math.max(1, size.columns - nameWidth - 13);
      const text = report ? clip(detail, room) : style.dim(detail.slice(-room));
      return harmless(`${mark} ${padded(clip(name, nameWidth), nameWidth)} ${time.padStart(7)}  ${text}`);
    });
  const done = seats.filter(({ report }) => report).length;
  const failed = seats.filter((seat) => urgency(seat) === 1).length;
  const hidden = seats.length - chosen.size;
  const tally = [
    `${done}/${seats.length} done`,
    failed > 0 && `${failed} failed`,
    hidden > 0 && `${hidden} not shown`,
  ];
  return [...rows, style.dim(clip(tally.filter(Boolean).join(', '), size.columns - 1))];
}

/** One row for each member of the panels in a run, redrawn in place. */
export function createLiveBoard(stream: NodeJS.WriteStream): LiveBoard {
  const style = styleFor(stream);
  const seats = new Map<string, Seat>();
  let timer: NodeJS.Timeout | undefined;
  let drawn = 0;
  let paused = false;

  function replaceWith(lines: string[]): void {
    const up = drawn > 0 ? `\x1b[${drawn}A\r\x1b[J` : '';
    stream.write(lines.length > 0 ? `${up}${NO_WRAP}${lines.join('\n')}\n${WRAP}` : up);
    drawn = lines.length;
  }

  function draw(): void {
    const size = { columns: stream.columns || 80, rows: stream.rows || 24 };
    if (!paused) replaceWith(drawBoard([...seats.values()], size, Date.now(), style));
  }

  function stop(): void {
    clearInterval(timer);
    if (seats.size > 0) draw();
    seats.clear();
    [timer, drawn] = [undefined, 0];
  }

  return {
    stop,
    erase: () => replaceWith([]),
    async pause(work) {
      replaceWith([]);
      paused = true;
      return work().finally(() => (paused = false));
    },
    takes(event) {
      if (event.type === 'panel_started') {
        for (const name of event.members) seats.set(`${event.span}/member:${name}`, { name, latest: '' });
        timer ??= setInterval(draw, FRAME_MS).unref();
        return false;
      }
      const seat = seats.get(/^.*\/member:[^/]+/.exec(event.span)?.[0] ?? '');
      if (!seat || event.type === 'warning') return false;
      if (event.type === 'member_started') seat.startedAt = Date.now();
      if (event.type === 'text_delta') seat.latest = (seat.latest + event.text).slice(-400);
      if (event.type === 'tool_started') seat.latest = `calls ${event.tool} `;
      if (event.type === 'member_finished') {
        seat.report = event.report;
        if ([...seats.values()].every(({ report }) => report)) stop();
      }
      return true;
    },
  };
}
