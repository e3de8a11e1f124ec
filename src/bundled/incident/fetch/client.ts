import { setTimeout as sleep } from 'node:timers/promises';
import { MusterError, messageOf } from '../../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { secretsIn } from '../../../core/secrets/names.ts';
import { createRedactor, type Redact } from '../../../core/secrets/redactor.ts';
import { clip, oneLine, plural } from '../../../core/text.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { httpRequest, readBody } from '../../../system/http.ts';
import { formatBytes } from '../../../system/text-file.ts';
import { withTimeLimit } from '../../../tools/calling/limits.ts';
import { USER_AGENT } from '../../../tools/calling/response.ts';
import { textOf } from '../read/json.ts';
import type { Address } from './address.ts';
import { REPLY_BYTES, REQUEST_SECONDS, REQUESTS_AT_ONCE, SOURCE_BYTES, SOURCE_SECONDS } from './limits.ts';

const BUSY = new Set([429, 502, 503, 504]);
const RETRY_MS = 1000;

export type Parameters = Record<string, string>;

/** Asks one server, within the limits of a source. It sends only GET, and follows no redirect. */
export class Client {
  readonly address: Address;
  readonly notes: string[] = [];
  readonly redact: Redact;
  readonly #context: ToolContext;
  readonly #deadline = Date.now() + SOURCE_SECONDS * 1000;
  #bytes = 0;
  /** Until it has answered as its API does, it may be any server, whose words are not for the caller to read. */
  #isKnown = false;
  #hasWarned = false;

  constructor(address: Address, context: ToolContext) {
    this.address = address;
    this.#context = context;
    const encoded = address.headers.authorization?.split(' ').slice(1) ?? [];
    this.redact = createRedactor([...secretsIn(context.workspace.env), ...encoded]);
  }

  note(text: string): void {
    this.notes.push(this.redact(`${this.address.source}: ${text}`));
  }

  /** The documents of the reply: one, or several when it is streamed. None means 404. */
  async get(path: string, parameters: Parameters = {}): Promise<JsonObject[]> {
    let { status, body } = await this.#send(path, parameters);
    if (BUSY.has(status)) {
      await sleep(RETRY_MS, undefined, { signal: this.#context.signal });
      ({ status, body } = await this.#send(path, parameters));
    }
    if (status === 404) return [];
    if (status !== 200) throw new MusterError('network_failed', this.#refusal(status, body));
    const whole = tryParseJson(body);
    const documents = whole === undefined ? body.trim().split('\n').map(tryParseJson) : [whole];
    if (!documents.every(isObject)) throw this.notTheApi();
    // Thanos, Mimir and Loki answer 200 with what they could find, and warn of the rest.
    const [warning] = Array.isArray(documents[0]?.warnings) ? (documents[0].warnings as unknown[]) : [];
    if (this.#isKnown && warning && !this.#hasWarned) {
      this.#hasWarned = true;
      this.note(
        `its answer may lack something, and with it the cause: ${clip(oneLine(this.redact(textOf(warning))), 200)}`,
      );
    }
    return documents;
  }

  /** The list of names that each of these APIs is first asked for. */
  async names(path: string, parameters: Parameters = {}): Promise<string[] | undefined> {
    const [reply] = await this.get(path, parameters);
    if (!reply) return undefined;
    const list = reply.data ?? reply.services;
    // Go leaves an empty list out, or writes null.
    const isEmpty =
      !list && (reply.status === 'success' || 'total' in reply || Object.keys(reply).length === 0);
    if (!isEmpty && !Array.isArray(list)) throw this.notTheApi();
    this.#isKnown = true;
    return Array.isArray(list) ? list.filter((name) => typeof name === 'string').sort() : [];
  }

  notTheApi(): MusterError {
    const { base, source } = this.address;
    return new MusterError(
      'network_failed',
      `${base} does not answer as ${source} does. Check the address and its path.`,
    );
  }

  /** A few at a time, with results in the items' order. What fails is noted, and the rest goes on. */
  async each<Item, Result>(
    items: Item[],
    noun: string,
    work: (item: Item) => Promise<Result>,
  ): Promise<Result[]> {
    const results: Result[][] = [];
    const failures: string[] = [];
    const waiting = items.entries();
    const worker = async (): Promise<void> => {
      for (const [index, item] of waiting) {
        try {
          results[index] = [await work(item)];
        } catch (error) {
          this.#context.signal.throwIfAborted();
          failures.push(messageOf(error));
        }
      }
    };
    await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, worker));
    if (failures.length > 0)
      this.note(`${failures.length} of ${plural(items.length, noun)} could not be fetched. ${failures[0]}`);
    return results.flat();
  }

  async #send(path: string, parameters: Parameters): Promise<{ status: number; body: string }> {
    const { base, headers } = this.address;
    const left = Math.ceil((this.#deadline - Date.now()) / 1000);
    if (left <= 0)
      throw new MusterError('timed_out', `The limit of ${SOURCE_SECONDS} s for a source was reached.`);
    if (this.#bytes >= SOURCE_BYTES)
      throw new MusterError(
        'too_large',
        `The limit of ${formatBytes(SOURCE_BYTES)} for a source was reached.`,
      );
    const url = new URL(base + path);
    url.search = String(new URLSearchParams(parameters));
    const late = (seconds: number): MusterError =>
      new MusterError('timed_out', `${base} did not answer in ${seconds} s.`);
    return withTimeLimit(
      Math.min(left, REQUEST_SECONDS),
      this.#context.signal,
      async (signal) => {
        const response = await httpRequest(url, {
          env: this.#context.workspace.env,
          headers: { accept: 'application/json', 'user-agent': USER_AGENT, ...headers },
          signal,
        });
        const body = await readBody(response, REPLY_BYTES).catch((error: unknown) => {
          this.#bytes += REPLY_BYTES;
          throw error;
        });
        this.#bytes += body.length;
        return { status: response.statusCode ?? 0, body: String(body) };
      },
      late,
    );
  }

  #refusal(status: number, body: string): string {
    const { base, loginHint } = this.address;
    const answered = `${base} answered ${status}`;
    if (status === 401 || status === 403) return `${answered}. ${loginHint}`;
    if (status >= 300 && status < 400)
      return `${answered}, a redirect, which is not followed. Give the address that it leads to.`;
    const reply = tryParseJson(body);
    const { error } = isObject(reply) ? reply : { error: body };
    const reason = this.#isKnown ? oneLine(this.redact(textOf(isObject(error) ? error.message : error))) : '';
    return reason ? `${answered}: ${clip(reason, 200)}` : `${answered}.`;
  }
}
