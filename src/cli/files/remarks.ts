import type { Diagnostic } from '../../core/diagnostic.ts';
import { formatDiagnostic } from '../problems.ts';
import type { Style } from '../terminal.ts';

/** What was mapped needs no mending, so it takes one line, with no excerpt. */
export function formatRemark(diagnostic: Diagnostic, style: Style): string {
  return formatDiagnostic(
    diagnostic.severity === 'info' ? { ...diagnostic, excerpt: undefined } : diagnostic,
    style,
  );
}
