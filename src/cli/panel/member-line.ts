import type { MemberReport } from '../../core/findings.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { Style } from '../terminal.ts';

export function formatSeconds(milliseconds: number): string {
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

/** What came of a member, in a few words. */
export function outcomeOf({ status, cause, findings, dropped }: MemberReport): string {
  if (status !== 'ok') return `${status.replace('_', ' ')}: ${oneLine(cause?.message ?? '')}`;
  return `${plural(findings, 'finding')}${dropped.length > 0 ? `, ${dropped.length} dropped` : ''}`;
}

export function describeMember(report: MemberReport, style: Style): string {
  const mark = report.status === 'ok' ? style.green('✓') : style.red('✗');
  const facts = `${report.model ?? 'no model'}, ${formatSeconds(report.duration_ms)}`;
  return `${mark} ${report.name}: ${outcomeOf(report)} ${style.dim(`(${facts})`)}`;
}
