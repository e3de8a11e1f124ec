// Sends spans as OTLP over HTTP. A collector that fails costs one warning, and never a run.
import { proxyFor } from '../../system/proxy.ts';
import { ExportResultCode, parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { SpanExporter } from '@opentelemetry/sdk-trace';
import { messageOf } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { agentFor } from '../../system/http.ts';
import { otlpSetting } from './settings.ts';

type Config = NonNullable<ConstructorParameters<typeof JsonExporter>[0]>;

/** The standard's ten seconds would be added to every command while a collector hangs. */
const DEFAULT_TIMEOUT_MS = 3000;

/** The exporters read `process.env`, and a program may have given Muster another environment. */
function openExporter({ env }: Workspace, url: string): SpanExporter {
  const protocol = otlpSetting(env, 'PROTOCOL') ?? 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    throw new Error(`the protocol ${protocol} is not supported. Use http/protobuf or http/json.`);
  }
  return new (protocol === 'http/json' ? JsonExporter : ProtobufExporter)({
    url,
    headers: parseKeyPairsIntoRecord(otlpSetting(env, 'HEADERS')),
    compression: (otlpSetting(env, 'COMPRESSION') === 'gzip' ? 'gzip' : 'none') as Config['compression'],
    timeoutMillis: Math.max(0, Number(otlpSetting(env, 'TIMEOUT'))) || DEFAULT_TIMEOUT_MS,
    concurrencyLimit: Infinity,
    httpAgentOptions: () => agentFor(new URL(url), proxyFor(new URL(url), env)),
  });
}

export function createExporter(workspace: Workspace, url: string): SpanExporter {
  let exporter: SpanExporter | undefined;
  let hasWarned = false;
  function warn(error: unknown): void {
    if (!hasWarned) workspace.reporter.warn(`OpenTelemetry traces were not sent: ${messageOf(error)}`);
    hasWarned = true;
  }
  return {
    export(spans, done) {
      function finish(error?: unknown): void {
        if (error) warn(error);
        done({ code: ExportResultCode.SUCCESS });
      }
      try {
        (exporter ??= openExporter(workspace, url)).export(spans, ({ error }) => finish(error));
      } catch (error) {
        finish(error);
      }
    },
    shutdown: async () => exporter?.shutdown(),
  };
}
