import type { Alert } from './alert.ts';
import type { Origin } from './origin.ts';
import { LogStore } from './logs.ts';
import { SeriesStore } from './series.ts';
import { ServiceNames } from './services.ts';
import { SpanStore } from './spans.ts';

/** One value of a metric, with its normal value or its limit when those are given. */
export interface Gauge {
  service: string;
  name: string;
  value: number;
  normal?: number;
  max?: number;
  origin: Origin;
}

export interface DiffLine {
  sign: '+' | '-';
  text: string;
  path: string;
  line: number;
}

/** A commit, or a diff on its own. */
export interface Commit {
  sha?: string;
  message: string;
  time?: number;
  paths: string[];
  diff: DiffLine[];
  origin: Origin;
}

export interface Setting {
  value: string;
  line: number;
}

export interface Configuration {
  file: string;
  /** Shared by the versions of one file. */
  identity: string;
  isEarlier: boolean;
  service?: string;
  settings: Map<string, Setting>;
}

/** All that was read, in bounded memory. Times are milliseconds since 1970. */
export interface Telemetry {
  startedAt?: number;
  alert?: Alert;
  /** The service map, as far as it was stated. Traces add to it. */
  calls: { caller: string; callee: string }[];
  services: ServiceNames;
  logs: LogStore;
  spans: SpanStore;
  series: SeriesStore;
  gauges: Gauge[];
  commits: Commit[];
  configurations: Configuration[];
  /** What could not be read, or had to be assumed. */
  notes: Set<string>;
}

export function emptyTelemetry(): Telemetry {
  return {
    services: new ServiceNames(),
    logs: new LogStore(),
    spans: new SpanStore(),
    series: new SeriesStore(),
    calls: [],
    gauges: [],
    commits: [],
    configurations: [],
    notes: new Set(),
  };
}
