import type { RunSummary } from '../../history/records.ts';

/** Digits are grouped by hand: the first use of `Intl` takes longer than the whole listing. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  return milliseconds < 120_000
    ? `${(milliseconds / 1000).toFixed(1)} s`
    : `${Math.round(milliseconds / 60_000)} min`;
}

/** In the local time zone, to the minute. */
export function formatTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

export function formatStatus({ status, error_code }: RunSummary): string {
  if (error_code === 'needs_approval') return 'needs approval';
  return status === 'failed' && error_code ? `failed (${error_code})` : status;
}
