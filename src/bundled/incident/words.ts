/** The lower-case words of a name or a sentence: `maxPoolSize` and `MAX_POOL_SIZE` give the same three. */
export function wordsOf(text: string): string[] {
  return (
    text
      .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** For matching whole words with a regular expression, however they were joined. */
export function spaced(text: string): string {
  return wordsOf(text).join(' ');
}

/** `checkout` for `checkoutservice`. */
export function withoutRole(joined: string): string {
  return joined.replace(/(?<=.)(?:service|svc)$/, '');
}

/** Three significant digits, or all those before the point. */
export function formatNumber(value: number): string {
  return Math.abs(value) >= 1000
    ? Math.round(value).toLocaleString('en')
    : String(Number(value.toPrecision(3)));
}

export function formatDuration(milliseconds: number): string {
  return milliseconds >= 1000 ? `${formatNumber(milliseconds / 1000)} s` : `${formatNumber(milliseconds)} ms`;
}

export function formatTime(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** "a, b and c", or "a, b and 3 others". */
export function listOf(names: string[], most: number): string {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} others`] : names;
  return [shown.slice(0, -1).join(', '), shown.at(-1)].filter(Boolean).join(' and ');
}
