import {
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Context,
} from '@opentelemetry/api';
import { parseKeyPairsIntoRecord, W3CTraceContextPropagator } from '@opentelemetry/core';
import { resourceFromAttributes } from '@opentelemetry/resources';
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import type { RunEvent } from '../../core/events.ts';
import type { Workspace } from '../../core/workspace.ts';
import { packageVersion } from '../../system/package.ts';
import type { SafePlan } from '../safe-plan.ts';
import { buildTree, type RunNode } from '../tree.ts';
import { contentOf, describeNode } from './conventions.ts';
import { createExporter } from './exporter.ts';
import { samplingRatio } from './settings.ts';

const CAPTURES_CONTENT = /^(true|span_only|span_and_event)$/i;
/** The queue is enough for the largest panel. Beyond it, a collector that cannot keep up would fill the memory. */
const BATCHING = { scheduledDelayMillis: 1000, maxQueueSize: 50_000 };

export interface RunTrace {
  onEvent(event: RunEvent): void;
  end(): void;
}

export interface Tracer {
  start(id: string, input: string, plan: SafePlan): RunTrace;
  close(): Promise<void>;
}

/** A run is one trace, which is sent when the run ends. */
export function createTracer(workspace: Workspace, endpoint: string): Tracer {
  const { env } = workspace;
  const provider = new TracerProvider({
    resource: resourceFromAttributes({
      'service.name': 'muster',
      ...parseKeyPairsIntoRecord(env.OTEL_RESOURCE_ATTRIBUTES),
      ...(env.OTEL_SERVICE_NAME && { 'service.name': env.OTEL_SERVICE_NAME }),
    }),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(samplingRatio(env)) }),
    spanProcessors: [new BatchSpanProcessor({ exporter: createExporter(workspace, endpoint), ...BATCHING })],
  });
  const tracer = provider.getTracer('muster-agents', packageVersion());
  const outer = new W3CTraceContextPropagator().extract(
    ROOT_CONTEXT,
    { traceparent: env.TRACEPARENT },
    defaultTextMapGetter,
  );
  const withContent = CAPTURES_CONTENT.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '');

  function send(root: RunNode, id: string, input: string, { stringify, redact }: SafePlan): void {
    function visit(node: RunNode, parent: Context): void {
      const { name, isClient, attributes } = describeNode(node);
      const kind = isClient ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const span = tracer.startSpan(name, { kind, attributes, startTime: new Date(node.start) }, parent);
      span.setAttributes({ 'muster.run.id': id, 'muster.span': node.span });
      if (withContent) span.setAttributes(contentOf(node, node === root ? input : undefined, stringify));
      if (node.status !== 'completed') {
        span.setAttribute('error.type', node.error?.code ?? 'unfinished');
        // An error's message may quote a prompt.
        const message = withContent && node.error ? redact(node.error.message) : undefined;
        span.setStatus({ code: SpanStatusCode.ERROR, message });
      }
      span.end(new Date(node.start + node.duration_ms));
      for (const child of node.children) visit(child, trace.setSpan(parent, span));
    }
    visit(root, outer);
  }

  return {
    start(id, input, plan) {
      const events: { at: number; event: RunEvent }[] = [];
      return {
        onEvent(event) {
          if (event.type !== 'text_delta') events.push({ at: Date.now(), event });
        },
        end() {
          const root = buildTree(events);
          if (root) send(root, id, input, plan);
        },
      };
    },
    close: () => provider.shutdown(),
  };
}
