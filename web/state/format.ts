import type { Usage } from '../../src/core/model.ts';
import { plural } from '../../src/core/text.ts';

export function formatElapsed(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatMoment(moment: string | number): string {
  return new Date(moment).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function formatTokens({ input_tokens, output_tokens }: Usage): string {
  const tokens = input_tokens + output_tokens;
  return tokens > 0 ? plural(tokens, 'token') : '';
}

export function formatMebibytes(bytes: number): string {
  return `${Number((bytes / 1024 ** 2).toFixed(2))} MiB`;
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

/** The facts that there are, on one line. */
export function facts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
