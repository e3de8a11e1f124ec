import { plural } from '../../../core/text.ts';
import type { TextSource } from '../../../system/lines.ts';
import type { Telemetry } from '../store/telemetry.ts';
import type { StatedAlert } from './alert.ts';
import type { Queries } from './queries.ts';
import type { Clock } from './time.ts';

export interface Source {
  /** As signals cite it. */
  name: string;
  /** The parts of its path, from the file or folder that the user gave. */
  parts: string[];
  content: TextSource;
  isBaseline: boolean;
}

/** One file on its way into the telemetry. */
export interface Reading {
  source: Source;
  /** Its first lines. */
  head: string[];
  telemetry: Telemetry;
  /** Those stated so far. The first counts. */
  alerts: StatedAlert[];
  queries: Queries;
  clock: Clock;
  skipped: Skipped;
  /** Whether no other file holds logs. */
  isOnlyLog: boolean;
  signal: AbortSignal;
}

/** Counts what a reader passes over, so that the user gets one note for each reason. */
export class Skipped {
  readonly #reasons = new Map<string, { noun: string; count: number; line: number; example: string }>();

  add(noun: string, reason: string, line: number, example = ''): void {
    const known = this.#reasons.get(reason);
    if (known) known.count++;
    else this.#reasons.set(reason, { noun, count: 1, line, example });
  }

  notes(file: string): string[] {
    return [...this.#reasons].map(([reason, { noun, count, line, example }]) => {
      const shown = example && example.length <= 60 ? `: ${JSON.stringify(example)}` : '';
      return `${file}: skipped ${plural(count, noun)} ${reason}, first on line ${line}${shown}.`;
    });
  }
}
