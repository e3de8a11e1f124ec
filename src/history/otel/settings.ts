// The standard OTEL_* variables. This is all that a run loads when none is set.
import type { Environment } from '../../core/variables.ts';

/** A variable for traces wins over the one for all signals. */
export function otlpSetting(env: Environment, name: string): string | undefined {
  return env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || env[`OTEL_EXPORTER_OTLP_${name}`] || undefined;
}

/** Where traces go, or nothing when they are not asked for. */
export function tracesEndpoint(env: Environment): string | undefined {
  const exporters = (env.OTEL_TRACES_EXPORTER ?? '')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const isOff =
    env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || (exporters.length > 0 && !exporters.includes('otlp'));
  if (isOff) return undefined;
  if (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  const base =
    env.OTEL_EXPORTER_OTLP_ENDPOINT || (exporters.length > 0 ? 'http://localhost:4318' : undefined);
  return base && `${base.replace(/\/$/, '')}/v1/traces`;
}

/** The share of runs to trace, by `OTEL_TRACES_SAMPLER`. */
export function samplingRatio({
  OTEL_TRACES_SAMPLER: sampler = '',
  OTEL_TRACES_SAMPLER_ARG: ratio,
}: Environment): number {
  if (sampler.endsWith('always_off')) return 0;
  return sampler.endsWith('traceidratio') && ratio && Number(ratio) >= 0 ? Number(ratio) : 1;
}
