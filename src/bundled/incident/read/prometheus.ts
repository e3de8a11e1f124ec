import { isObject, type JsonObject } from '../../../core/json.ts';
import { listAt, textOf, type Locator } from './json.ts';
import { isBlank, parseNumber } from './numbers.ts';
import type { Reading } from './reading.ts';
import { labelledSeries } from './series-names.ts';

/** Reads the answer to a range query, and says whether the document was one. */
export function readPrometheus(reading: Reading, document: JsonObject, locate: Locator): boolean {
  const { source, telemetry, clock, skipped } = reading;
  const results = listAt(isObject(document.data) ? document.data : document, 'result');
  const matrix = results.filter((result) => Array.isArray(result.values) && !result.stream);
  for (const result of matrix) {
    const name = labelledSeries(reading, isObject(result.metric) ? result.metric : {});
    const line = locate('values');
    for (const [stamp, cell] of (result.values as unknown[]).filter((pair) => Array.isArray(pair))) {
      const [time, value] = [clock.read(textOf(stamp)), parseNumber(textOf(cell))];
      if (time !== undefined && value !== undefined)
        telemetry.series.add(name, { time, value, isBaseline: source.isBaseline, file: source.name, line });
      else if (!isBlank(textOf(cell))) skipped.add('point', 'without a time or a value', line, textOf(cell));
    }
  }
  return matrix.length > 0;
}
