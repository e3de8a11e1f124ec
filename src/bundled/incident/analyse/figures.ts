import type { Figure } from '../../../core/findings.ts';
import { groupBy } from '../collections.ts';
import { median } from './statistics.ts';

const MAX_POINTS = 60;

/** A series for the report. A long one is drawn by the medians of runs of its points. */
export function seriesFigure(
  title: string,
  points: [number, number][],
  marker: number | undefined,
): Figure | undefined {
  if (points.length < 2) return undefined;
  const size = Math.ceil(points.length / MAX_POINTS);
  const runs = groupBy(points.toSorted(([a], [b]) => a - b).entries(), ([at]) => Math.floor(at / size));
  return {
    type: 'series',
    title,
    marker,
    points: [...runs.values()].map((run) => [
      Math.round(median(run.map(([, [time]]) => time))),
      Number(median(run.map(([, [, value]]) => value)).toPrecision(4)),
    ]),
  };
}
