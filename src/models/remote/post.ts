import type { IncomingMessage } from 'node:http';
import { MusterError } from '../../core/errors.ts';
import { httpRequest, readBody, redirectOf, safeUrl } from '../../system/http.ts';
import { formatBytes } from '../../system/text-file.ts';
import { refusalError } from './failure.ts';
import { askedWait } from './retry-after.ts';
import type { Connection } from './wire.ts';

export interface Post {
  url: string | URL;
  headers: Record<string, string>;
  /** JSON. */
  body: string;
  signal?: AbortSignal;
}

/** A model on a CPU may read a long prompt for minutes before its first word. */
const IDLE_SECONDS = 600;
const MAX_ERROR_BYTES = 1024 * 1024;
const MAX_REPLY_BYTES = 128 * 1024 * 1024;

async function refusalOf(
  connection: Connection,
  response: IncomingMessage,
  url: string | URL,
): Promise<Error> {
  const body = String(await readBody(response, MAX_ERROR_BYTES).catch(() => ''));
  const target = redirectOf(response, url);
  if (target) {
    return new MusterError('model_unavailable', `${safeUrl(url)} redirects to ${safeUrl(target)}.`, {
      hint: 'A key and a prompt never follow a redirect. If that address is right, make it the endpoint.',
    });
  }
  const waitMs = askedWait(response.headers, body, Date.now());
  const isFinal = response.headers['x-should-retry'] === 'false';
  return refusalError(connection, { status: response.statusCode, body, waitMs, isFinal });
}

/** Resolves only with a success, whose body the caller must read. */
export async function post(
  connection: Connection,
  { url, headers, body, signal }: Post,
): Promise<IncomingMessage> {
  const response = await httpRequest(url, {
    env: connection.env,
    method: 'POST',
    headers: { 'content-type': 'application/json', 'user-agent': 'muster', ...headers },
    body,
    signal,
    isRepeatable: true,
    idleSeconds: IDLE_SECONDS,
    remedy: { action: 'other_model', note: connection.hints.unreachable },
  });
  if ((response.statusCode ?? 0) < 300) return response;
  throw await refusalOf(connection, response, url);
}

/**
 * Hands over a body's text as it comes. A dropped connection ends it like any other, because only the
 * caller knows whether its reply was whole by then.
 */
export function readText(response: IncomingMessage, onText: (text: string) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    let size = 0;
    if (response.destroyed) return resolve();
    response.setEncoding('utf8');
    response.on('error', () => resolve()).on('close', resolve);
    response.on('data', (text: string) => {
      try {
        size += text.length;
        if (size > MAX_REPLY_BYTES) {
          throw new MusterError(
            'model_failed',
            `The model's answer is over ${formatBytes(MAX_REPLY_BYTES)}.`,
            {
              hint: 'Give the model a max_output_tokens.',
            },
          );
        }
        onText(text);
      } catch (error) {
        reject(error);
        response.destroy();
      }
    });
  });
}
