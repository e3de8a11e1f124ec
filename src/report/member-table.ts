import type { MemberReport } from '../core/findings.ts';

/** A member as the cells of a table, under `MEMBER_COLUMNS`. */
export function memberCells({
  name,
  status,
  model,
  duration_ms,
  usage,
  findings,
  cause,
  dropped,
}: MemberReport): string[] {
  const remarks =
    cause && dropped.length === 0
      ? [cause.message]
      : dropped.map(({ label, reason }) => `Dropped "${label}": ${reason}.`);
  const tokens = usage.input_tokens + usage.output_tokens;
  return [
    name,
    status,
    model ?? 'none',
    `${duration_ms} ms`,
    String(tokens),
    String(findings),
    remarks.join(' '),
  ];
}

export const MEMBER_COLUMNS: string[] = [
  'Member',
  'Status',
  'Model',
  'Time',
  'Tokens',
  'Findings',
  'Remarks',
];
