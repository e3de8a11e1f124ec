import type { Figure } from '../core/findings.ts';
import { markup, type Markup } from '../core/markup.ts';

const [WIDTH, HEIGHT] = [440, 130];
const [LEFT, RIGHT, TOP, BOTTOM] = [52, WIDTH - 8, 14, HEIGHT - 20];

/** Maps the range of the values onto a stretch of the picture. */
function scale(
  values: number[],
  from: number,
  to: number,
): { min: number; max: number; at(value: number): string } {
  const min = values.reduce((a, b) => Math.min(a, b));
  const max = values.reduce((a, b) => Math.max(a, b));
  return { min, max, at: (value) => (from + ((value - min) / (max - min || 1)) * (to - from)).toFixed(1) };
}

function formatValue(value: number): string {
  return value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });
}

function formatTime(milliseconds: number): string {
  const date = new Date(milliseconds);
  return Number.isNaN(date.getTime()) ? '' : `${date.toISOString().slice(11, 19)} UTC`;
}

export function drawSeries({ title, points: given, marker }: Figure & { type: 'series' }): Markup {
  const points = given.filter((point) => point.every(Number.isFinite));
  if (points.length === 0) return markup``;
  const x = scale([...points.map(([time]) => time), ...(marker === undefined ? [] : [marker])], LEFT, RIGHT);
  const y = scale([0, ...points.map(([, value]) => value)], BOTTOM, TOP);
  const start =
    marker !== undefined &&
    markup`<path class="marker" d="M${x.at(marker)} ${TOP}V${BOTTOM}"/>
      <text class="marked" x="${x.at(marker)}" y="${TOP - 4}" text-anchor="middle">start</text>`;
  return markup`<figure><figcaption>${title}</figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">
      <path class="axis" d="M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}"/>${start}
      <polyline class="line" points="${points.map(([time, value]) => `${x.at(time)},${y.at(value)}`).join(' ')}"/>
      <text x="${LEFT - 6}" y="${TOP + 4}" text-anchor="end">${formatValue(y.max)}</text>
      <text x="${LEFT - 6}" y="${BOTTOM}" text-anchor="end">${formatValue(y.min)}</text>
      <text x="${LEFT}" y="${HEIGHT - 4}">${formatTime(x.min)}</text>
      <text x="${RIGHT}" y="${HEIGHT - 4}" text-anchor="end">${formatTime(x.max)}</text>
    </svg></figure>`;
}
