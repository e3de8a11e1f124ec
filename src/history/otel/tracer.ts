import { randomBytes } from 'node:crypto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import type { RunEvent } from '../../core/events.ts';
import type { Workspace } from '../../core/workspace.ts';
import { packageVersion } from '../../system/package.ts';
import type { SafePlan } from '../safe-plan.ts';
import { buildTree, type RunNode } from '../tree.ts';
import { contentOf, describeNode } from './conventions.ts';
import { Exporter, type ExportedSpan } from './exporter.ts';
import { pairsIn, samplingRatio } from './settings.ts';

type SpanContext = ReturnType<ExportedSpan['spanContext']>;

const KIND = { internal: 0, client: 2 } as const;
const STATUS = { unset: 0, error: 2 } as const;
const SAMPLED = 1;
const CAPTURES_CONTENT = /^(true|span_only|span_and_event)$/i;
const TRACEPARENT = /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/;

export interface RunTrace {
  onEvent(event: RunEvent): void;
  end(): void;
}

export interface Tracer {
  /** Gives nothing for a run that is not sampled. */
  start(id: string, input: string, plan: SafePlan): RunTrace | undefined;
  close(): Promise<void>;
}

function asHrTime(milliseconds: number): [number, number] {
  return [Math.floor(milliseconds / 1000), Math.round((milliseconds % 1000) * 1e6)];
}

function contextIn(traceparent = ''): SpanContext | undefined {
  const [, traceId, spanId, flags = ''] = TRACEPARENT.exec(traceparent) ?? [];
  return traceId && spanId ? { traceId, spanId, traceFlags: parseInt(flags, 16), isRemote: true } : undefined;
}

/** A run is one trace, which is sent when the run ends. */
export function createTracer(workspace: Workspace, endpoint: string): Tracer {
  const { env } = workspace;
  const exporter = new Exporter(workspace, endpoint);
  const withContent = CAPTURES_CONTENT.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '');
  const outer = contextIn(env.TRACEPARENT);
  const common = {
    resource: resourceFromAttributes({
      'service.name': 'muster',
      ...pairsIn(env.OTEL_RESOURCE_ATTRIBUTES),
      ...(env.OTEL_SERVICE_NAME && { 'service.name': env.OTEL_SERVICE_NAME }),
    }),
    instrumentationScope: { name: 'muster-agents', version: packageVersion() },
    links: [],
    events: [],
    ended: true,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };

  function send(root: RunNode, id: string, input: string, { stringify, redact }: SafePlan): void {
    const traceId = outer?.traceId ?? randomBytes(16).toString('hex');
    const visit = (node: RunNode, parentSpanContext: SpanContext | undefined): void => {
      const context = { traceId, spanId: randomBytes(8).toString('hex'), traceFlags: SAMPLED };
      const { name, isClient, attributes } = describeNode(node);
      const errorType = node.status === 'completed' ? undefined : (node.error?.code ?? 'unfinished');
      const content = withContent && contentOf(node, node === root ? input : undefined, stringify);
      const all = {
        ...attributes,
        ...content,
        'error.type': errorType,
        'muster.run.id': id,
        'muster.span': node.span,
      };
      // An error's message may quote a prompt.
      const message = withContent && node.error ? redact(node.error.message) : undefined;
      exporter.add({
        ...common,
        name,
        kind: isClient ? KIND.client : KIND.internal,
        spanContext: () => context,
        parentSpanContext,
        startTime: asHrTime(node.start),
        endTime: asHrTime(node.start + node.duration_ms),
        duration: asHrTime(node.duration_ms),
        status: { code: errorType ? STATUS.error : STATUS.unset, message },
        attributes: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
      });
      for (const child of node.children) visit(child, context);
    };
    visit(root, outer);
  }

  return {
    start(id, input, plan) {
      const isSampled = outer ? outer.traceFlags & SAMPLED : Math.random() < samplingRatio(env);
      if (!isSampled) return undefined;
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
    close: () => exporter.flush(),
  };
}
