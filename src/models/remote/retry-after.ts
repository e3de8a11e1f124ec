import type { IncomingHttpHeaders } from 'node:http';

const NUMBER = /^\d+(\.\d+)?$/;
/** `Date.parse` finds a date in almost anything, such as "-5" or "soon 1". */
const TIME_OF_DAY = /\d\d:\d\d:\d\d/;
/** Google gives its wait in the body, as a RetryInfo. */
const RETRY_DELAY = /"retryDelay":\s*"(\d+(?:\.\d+)?)s"/;

function parseHttpDate(text = ''): number | undefined {
  if (!TIME_OF_DAY.test(text)) return undefined;
  // The asctime form names no zone, and means GMT.
  const time = Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text);
  return Number.isNaN(time) ? undefined : time;
}

/** How many milliseconds a response asks its caller to wait, or `undefined` when it does not say clearly. */
export function askedWait(headers: IncomingHttpHeaders, body: string, now: number): number | undefined {
  const milliseconds = String(headers['retry-after-ms']);
  if (NUMBER.test(milliseconds)) return Number(milliseconds);

  const asked = headers['retry-after']?.trim() ?? RETRY_DELAY.exec(body)?.[1] ?? '';
  if (NUMBER.test(asked)) return Number(asked) * 1000;

  const until = parseHttpDate(asked);
  // A date is by the server's clock, which ours may not match.
  return until === undefined ? undefined : Math.max(0, until - (parseHttpDate(headers.date) ?? now));
}
