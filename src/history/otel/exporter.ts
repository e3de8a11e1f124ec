// Sends spans as OTLP over HTTP, in batches. A collector that fails costs a warning and never a run.
import { gzipSync } from 'node:zlib';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { messageOf } from '../../core/errors.ts';
import type { Workspace } from '../../core/workspace.ts';
import { httpRequest } from '../../system/http.ts';
import { otlpSetting, pairsIn } from './settings.ts';

export type ExportedSpan = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number];

const BATCH_SIZE = 512;
const BATCH_DELAY_MS = 1000;
/** Enough for the largest panel. Beyond it, a collector that cannot keep up would fill the memory. */
const MAX_WAITING = 50_000;
/** The standard's ten seconds would be added to every command while a collector hangs. */
const DEFAULT_TIMEOUT_MS = 3000;

export class Exporter {
  readonly #workspace: Workspace;
  readonly #endpoint: string;
  #waiting: ExportedSpan[] = [];
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> = Promise.resolve();
  #hasWarned = false;

  constructor(workspace: Workspace, endpoint: string) {
    this.#workspace = workspace;
    this.#endpoint = endpoint;
  }

  add(span: ExportedSpan): void {
    if (this.#waiting.length >= MAX_WAITING) return this.#warn('the collector cannot keep up.');
    this.#waiting.push(span);
    this.#timer ??= setTimeout(() => void this.flush(), BATCH_DELAY_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sending = this.#sending.then(async () => {
      try {
        while (this.#waiting.length > 0) await this.#send(this.#waiting.splice(0, BATCH_SIZE));
      } catch (error) {
        this.#waiting = [];
        this.#warn(messageOf(error));
      }
    });
    return this.#sending;
  }

  async #send(spans: ExportedSpan[]): Promise<void> {
    const { env } = this.#workspace;
    const protocol = otlpSetting(env, 'PROTOCOL') ?? 'http/protobuf';
    if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
      throw new Error(`the protocol ${protocol} is not supported. Use http/protobuf or http/json.`);
    }
    const isJson = protocol === 'http/json';
    const isCompressed = otlpSetting(env, 'COMPRESSION') === 'gzip';
    const body = (isJson ? JsonTraceSerializer : ProtobufTraceSerializer).serializeRequest(spans) ?? '';
    const timeoutMs =
      Math.max(0, Number.parseInt(otlpSetting(env, 'TIMEOUT') ?? '', 10)) || DEFAULT_TIMEOUT_MS;
    const response = await httpRequest(this.#endpoint, {
      env,
      method: 'POST',
      isRepeatable: true,
      signal: AbortSignal.timeout(timeoutMs),
      body: isCompressed ? gzipSync(body) : body,
      headers: {
        ...pairsIn(otlpSetting(env, 'HEADERS')),
        'content-type': isJson ? 'application/json' : 'application/x-protobuf',
        ...(isCompressed && { 'content-encoding': 'gzip' }),
      },
    });
    const { statusCode = 0 } = response.on('error', () => {}).resume();
    if (statusCode >= 300) throw new Error(`the collector answered ${statusCode}.`);
  }

  #warn(reason: string): void {
    if (!this.#hasWarned) this.#workspace.reporter.warn(`OpenTelemetry traces were not sent: ${reason}`);
    this.#hasWarned = true;
  }
}
