import { maxBy } from '../collections.ts';
import type { Gauge } from '../store/telemetry.ts';
import { formatNumber } from '../words.ts';
import type { Evidence } from './evidence.ts';
import { NEARLY_FULL, ceilingOf, measureOf, sizeOf } from './measures.ts';
import { saturate } from './statistics.ts';
import { topicsOf } from './topics.ts';

/** Single values that are far from their baseline twin, or at their limit. */
export function gaugeEvidence(gauges: Gauge[]): Evidence[] {
  return gauges.flatMap(({ service, name, value, normal, max, origin }) => {
    const measure = measureOf(name);
    const common = { kind: 'metric', subject: service, origin, topic: topicsOf(name)[0] } as const;
    const found: Evidence[] = [];
    const limit = max ?? (measure.worse === 1 && !measure.isSymptom ? ceilingOf(name, value) : undefined);
    if (limit && measure.worse !== -1 && value >= NEARLY_FULL * limit) {
      const text = `${name} is ${formatNumber(value)}, and its limit is ${formatNumber(limit)}.`;
      found.push({
        ...common,
        label: `${name} is at its limit`,
        text,
        strength: 0.8 * Math.min(1, value / limit) ** 3,
      });
    }
    if (normal !== undefined && value !== normal && (value - normal) * (measure.worse ?? 0) >= 0) {
      const verb = value > normal ? 'rose' : 'fell';
      // With one sample there is no noise to compare with, so anything short of a doubling counts for little.
      const clarity = saturate(Math.abs(value - normal) / Math.max(Math.min(value, normal), 1e-9), 0.5);
      found.push({
        ...common,
        label: `${name} ${verb}`,
        text: `${name} ${verb} from ${formatNumber(normal)} to ${formatNumber(value)}.`,
        strength:
          measure.weight * sizeOf(name, measure, normal, value) * (measure.worse === -1 ? 1 : clarity),
        mayBeInherited: measure.isSymptom,
      });
    }
    return maxBy(found, ({ strength }) => strength) ?? [];
  });
}
