import type { Place } from './diagnostic.ts';
import type { Finding, Signal, RankedFinding } from './findings.ts';
import { oneLine } from './text.ts';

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

/** An extractor of the user's may put anything in a source. */
export function queryOf({ source: { query } }: Signal): string | undefined {
  return typeof query === 'string' ? query : undefined;
}

/** Where a finding is: at its quote, or else at the weightiest of its signals that has a line. */
export function placeOf(
  finding: Finding,
  signals: Map<string, Signal>,
): Pick<RankedFinding, 'file' | 'line'> {
  const quote = oneLine(finding.quote ?? '');
  const fit = ({ signal }: Evidence): number =>
    (quote && oneLine(signal.text).includes(quote) ? 2 : 0) + (signal.weight ?? 0);
  const [best] = evidenceFor(finding, signals)
    .filter(({ place }) => Number.isInteger(place.line))
    .sort((a, b) => fit(b) - fit(a));
  return best ? { file: best.place.file, line: best.place.line } : {};
}
