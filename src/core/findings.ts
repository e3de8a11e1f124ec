import type { ErrorData } from './errors.ts';
import { isObject, type JsonObject } from './json.ts';
import type { Usage } from './model.ts';

/** A fact as an extractor gives it. */
export interface SignalDraft {
  text: string;
  /** `query` finds the fact on the server that it was fetched from. */
  source: { file: string; line?: number; end_line?: number; query?: string };
  /** Lets a member ask for only some signals. */
  kind?: string;
  /** What the fact is about. */
  subject?: string;
  /** From 0 to 1. When signals outgrow a member's context, the heaviest stay. */
  weight?: number;
  /** From 0 to 1. A model's finding about its subject is taken to be no surer than this. */
  max_confidence?: number;
  /** For members that are code. A model never sees it. */
  data?: JsonObject;
  /** For the report. */
  figure?: Figure;
}

export interface Signal extends SignalDraft {
  /** Counts from `sig_001`. */
  id: string;
}

export type Figure =
  /** Points are `[milliseconds since 1970, value]`, and `marker` is a moment to point out. */
  | { type: 'series'; title: string; points: [number, number][]; marker?: number }
  /** A report marks the node that is the best finding's subject. */
  | { type: 'graph'; title: string; edges: [from: string, to: string][] };

/** What an extractor returns. Notes tell the user what it could not read or had to assume. */
export interface Extraction {
  signals: SignalDraft[];
  notes?: string[];
  /** Every signal is to be seen, so those that outgrow a member's context are shown in parts, in their order. */
  in_parts?: boolean;
  not_reviewed?: Unreviewed[];
}

export interface Unreviewed {
  file: string;
  reason: string;
}

export type Severity = 'low' | 'medium' | 'high';

export const SEVERITIES: readonly Severity[] = ['low', 'medium', 'high'];

export interface Finding {
  label: string;
  description: string;
  confidence: number;
  severity: Severity;
  /** The ids of the signals that it rests on. */
  signals: string[];
  subject?: string;
  quote?: string;
}

export interface RankedFinding extends Finding {
  /** Absent when none of its signals has a line. */
  file?: string;
  line?: number;
  contributing_agents: string[];
  /** The merged findings whose labels differ from this one's. */
  other_wordings: Pick<Finding, 'label' | 'description'>[];
}

export type MemberStatus = 'ok' | 'rejected' | 'failed' | 'timed_out' | 'cancelled';

export interface MemberReport {
  name: string;
  status: MemberStatus;
  /** The model that it ran on. Absent for a tool or code. */
  model?: string;
  cause?: ErrorData;
  duration_ms: number;
  usage: Usage;
  /** How many of its findings the judge kept. */
  findings: number;
  dropped: { label: string; reason: string }[];
  /** Signals that did not fit in its context. */
  signals_left_out: number;
}

export interface PanelOutput {
  findings: RankedFinding[];
  members: MemberReport[];
  signals: Signal[];
  summary: string;
  requires_human_review: boolean;
  notes: string[];
  /** Files that were not seen whole. Absent when there are none. */
  not_reviewed?: Unreviewed[];
}

/** The notes, and a line for each file that was not reviewed. */
export function remarksOn({ notes, not_reviewed: unreviewed = [] }: PanelOutput): string[] {
  return [...unreviewed.map(({ file, reason }) => `Not reviewed: ${file}: ${reason}.`), ...notes];
}

export function isPanelOutput(value: unknown): value is PanelOutput {
  return (
    isObject(value) && ['findings', 'members', 'signals', 'notes'].every((key) => Array.isArray(value[key]))
  );
}
