import type { Place } from '../core/diagnostic.ts';
import type { Finding, Signal } from '../core/findings.ts';
import { oneLine } from '../core/text.ts';

export interface Evidence {
  signal: Signal;
  /** The line that the finding's quote stands on, where that can be told; else the signal's first. */
  place: Place;
  excerpt: string;
}

/** The signals that a finding cites, each narrowed to its quote if it holds it. */
export function evidenceFor(finding: Finding, signals: Map<string, Signal>): Evidence[] {
  const quote = oneLine(finding.quote ?? '');
  return finding.signals
    .flatMap((id) => signals.get(id) ?? [])
    .map((signal) => {
      const { file, line, end_line: end } = signal.source;
      const lines = signal.text.split('\n');
      const mirrorsFile = line !== undefined && end === line + lines.length - 1;
      const offset = quote && mirrorsFile ? lines.findIndex((text) => oneLine(text).includes(quote)) : -1;
      if (line === undefined || offset < 0) return { signal, place: { file, line }, excerpt: signal.text };
      return { signal, place: { file, line: line + offset }, excerpt: lines[offset] ?? '' };
    });
}
