import { detached, getOrAdd } from '../collections.ts';
import type { Template } from './logs.ts';

const MAX_SPANS = 300_000;
const MAX_OPERATIONS = 20_000;
const MAX_LOGS_A_SPAN = 64;
/** A part of a path or a query that names one thing: a number, a UUID or a hash. */
const IDENTIFIER = /\?.*|(?<=[/ =:])(?:\d+|[\da-f-]{16,}|(?=[\w-]*\d[\w-]*\d)[\w-]{6,})(?=[/ ?]|$)/gi;

export interface Span {
  id: string;
  parent: string;
  service: string;
  operation: string;
  start: number;
  duration: number;
  failed: boolean;
  /** What it says that it calls, such as a database that sends no spans of its own. */
  peer?: string;
  isBaseline: boolean;
  file: string;
  line: number;
  /** What was logged while it ran. */
  logs?: Template[];
}

/** Holds whole traces. When there are too many, it keeps a share of them, chosen by id so that files agree. */
export class SpanStore {
  readonly #traces = { baseline: new Map<string, Span[]>(), other: new Map<string, Span[]>() };
  readonly #operations = new Map<string, string>();
  size = 0;
  /** One trace in this many is kept. */
  sampling = 1;

  add(trace: string, span: Span): void {
    if (!this.#keeps(trace) || this.size > MAX_SPANS) return;
    const traces = this.#tracesOf(span.isBaseline);
    span.id = detached(span.id);
    span.parent = detached(span.parent);
    span.operation = this.#generalised(span.operation);
    const spans = traces.get(trace);
    if (spans) spans.push(span);
    else traces.set(detached(trace), [span]);
    if (++this.size > MAX_SPANS) this.#thin();
  }

  /** Ties a log line to its span, or else to the span of its service in its trace that was running then. */
  attach(
    template: Template,
    { trace, span, time }: { trace?: string; span?: string; time?: number },
    isBaseline: boolean,
  ): void {
    const spans = this.#tracesOf(isBaseline).get(trace ?? '') ?? [];
    let owner = spans.find(({ id }) => id === span);
    if (!owner && !span) {
      const own = spans.filter(({ service }) => service === template.service);
      const at = time ?? NaN;
      owner = own.find(({ start, duration }) => at >= start - 1 && at <= start + duration + 1) ?? own[0];
    }
    if (!owner) return;
    owner.logs ??= [];
    if (owner.logs.length < MAX_LOGS_A_SPAN && !owner.logs.includes(template)) owner.logs.push(template);
  }

  traces(): Span[][] {
    return [...this.#traces.baseline.values(), ...this.#traces.other.values()];
  }

  #tracesOf(isBaseline: boolean): Map<string, Span[]> {
    return isBaseline ? this.#traces.baseline : this.#traces.other;
  }

  #generalised(operation: string): string {
    if (this.#operations.size === MAX_OPERATIONS) this.#operations.clear();
    const short = operation.slice(0, 200);
    return (
      this.#operations.get(short) ??
      getOrAdd(this.#operations, detached(short), () => detached(short.replace(IDENTIFIER, '*')))
    );
  }

  #keeps(trace: string): boolean {
    if (this.sampling === 1) return true;
    let hash = 0;
    for (let at = 0; at < trace.length; at++) hash = Math.imul(hash ^ trace.charCodeAt(at), 0x01000193);
    return (hash >>> 8) % this.sampling === 0;
  }

  #thin(): void {
    this.sampling *= 2;
    for (const traces of Object.values(this.#traces)) {
      for (const [trace, spans] of traces) {
        if (this.#keeps(trace)) continue;
        traces.delete(trace);
        this.size -= spans.length;
      }
    }
  }
}
