import type { Origin } from '../store/origin.ts';
import type { Figure } from '../../../core/findings.ts';

export type EvidenceKind = 'log' | 'metric' | 'trace' | 'commit' | 'config';

/** What is weaker makes no finding. */
export const MIN_CONFIDENCE = 0.1;
export const CONFIDENT = 0.5;
/** Only evidence that would be worth a look by itself joins another member's finding and raises it. */
export const MIN_TO_AGREE = 0.3;

/** Something that changed in one service. It becomes a signal. */
export interface Evidence {
  kind: EvidenceKind;
  subject: string;
  /** A few words for a finding that rests on it. */
  label: string;
  /** Whether the label goes on with the gist of the excerpt. */
  quotes?: boolean;
  /** The fact, with the figures that it rests on. */
  text: string;
  /** Words of the user's data that go after the text: a log line, or a commit's message. */
  excerpt?: string;
  origin: Origin;
  /** From 0 to 1: how much it points to its subject as the cause. */
  strength: number;
  /** The resource or mechanism that it concerns, by which changes are matched with symptoms. */
  topic?: string;
  /** Errors and slowness travel up to callers, so a fault further down may explain it. */
  mayBeInherited?: boolean;
  /** It was weighed against the latency and errors of the other services, so those explain no more of it. */
  isWeighed?: boolean;
  /** What to make of it, where there is more to say than for any evidence of its kind. */
  reading?: string;
  /** The errors that were logged with it. They may name the service that is at fault. */
  errors?: string;
  /** The service whose fault explains it. */
  causedBy?: string;
  figure?: Figure;
}
