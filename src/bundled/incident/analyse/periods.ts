import type { Telemetry } from '../store/telemetry.ts';
import { formatTime } from '../words.ts';
import { findChangePoint } from './change-point.ts';

export type Period = 'normal' | 'incident';

/** How one kind of telemetry divides into normal behaviour and the incident. */
export interface Split {
  hasNormal: boolean;
  start: number | undefined;
  /** `undefined` for what lies between a baseline and the start, where the fault may already have begun. */
  periodOf(time: number | undefined, isBaseline: boolean): Period | undefined;
}

export interface Splits {
  logs: Split;
  traces: Split;
  metrics: Split;
  /** As given, or else as found. */
  start: number | undefined;
}

interface Coverage {
  name: string;
  hasBaseline: boolean;
  from: number;
  to: number;
}

/** Normal behaviour comes from a baseline, or the time before the given start, or the time before a change point. */
export function splitPeriods(telemetry: Telemetry): Splits {
  const { logs, spans, series, startedAt, notes } = telemetry;
  let detected: { time: number | undefined } | undefined;
  const detect = (): number | undefined => {
    detected ??= { time: findChangePoint(telemetry) };
    if (detected.time !== undefined)
      notes.add(`The data changes at ${formatTime(detected.time)}, which is taken as the start.`);
    return detected.time;
  };

  function split({ name, hasBaseline, from, to }: Coverage): Split {
    const isTimed = from <= to;
    let start = startedAt;
    if (isTimed && start !== undefined && start > to) {
      notes.add(
        `The ${name} end at ${formatTime(to)}, before started_at. A time without a zone is read as UTC.`,
      );
      start = undefined;
    }
    if (isTimed && !hasBaseline) start ??= detect();
    const hasNormal = hasBaseline || (start !== undefined && from < start && start <= to);
    if (isTimed && !hasNormal)
      notes.add(`The ${name} show no change of behaviour, or no normal time to compare with.`);
    return {
      hasNormal,
      start,
      periodOf(time, isBaseline) {
        if (isBaseline) return 'normal';
        if (!hasNormal || time === undefined || start === undefined || time >= start) return 'incident';
        return hasBaseline ? undefined : 'normal';
      },
    };
  }

  return {
    logs: split({ name: 'logs', hasBaseline: logs.hasBaseline, ...logs.range }),
    traces: split(coverageOf('traces', spans.traces().flat(), ({ start }) => start)),
    metrics: split(
      coverageOf(
        'metrics',
        series.all().flatMap(({ points }) => points),
        ({ time }) => time,
      ),
    ),
    start: startedAt ?? detected?.time,
  };
}

function coverageOf<T extends { isBaseline: boolean }>(
  name: string,
  items: T[],
  timeOf: (item: T) => number,
): Coverage {
  const coverage = { name, hasBaseline: false, from: Infinity, to: -Infinity };
  for (const item of items) {
    if (item.isBaseline) coverage.hasBaseline = true;
    else
      [coverage.from, coverage.to] = [
        Math.min(coverage.from, timeOf(item)),
        Math.max(coverage.to, timeOf(item)),
      ];
  }
  return coverage;
}
