// Node's own `fetch` ignores HTTPS_PROXY and is slow to start, so every request goes through `node:http`.
import type { Agent, IncomingMessage } from 'node:http';
import type { LookupFunction } from 'node:net';
import { Readable } from 'node:stream';
import { MusterError, messageOf, systemCodeOf } from '../core/errors.ts';
import type { Environment } from '../core/variables.ts';
import { proxyFor } from './proxy.ts';
import { formatBytes } from './text-file.ts';

export interface HttpOptions {
  /** Read for `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
  env: Environment;
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
  /** Fails when the server sends nothing for this long. Default: 300. */
  idleSeconds?: number;
  /** Resolves the host's name, when no proxy does. */
  lookup?: LookupFunction;
  /** The remedy to give when the server cannot be reached. */
  hint?: string;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** The only headers that follow a redirect to another origin, since any other may hold a secret. */
const HARMLESS_HEADERS = /^(accept|accept-encoding|range|user-agent)$/i;

const proxyAgents = new Map<string, Promise<Agent>>();

function proxyAgent(proxy: string, secure: boolean): Promise<Agent> {
  const key = `${secure} ${proxy}`;
  let agent = proxyAgents.get(key);
  agent ??= secure
    ? import('https-proxy-agent').then(
        ({ HttpsProxyAgent }) => new HttpsProxyAgent(proxy, { keepAlive: true }),
      )
    : import('http-proxy-agent').then(({ HttpProxyAgent }) => new HttpProxyAgent(proxy, { keepAlive: true }));
  proxyAgents.set(key, agent);
  return agent;
}

/** An address without the parts that may hold a secret. */
export function safeUrl(url: string | URL): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

function parseHttpUrl(address: string | URL): URL {
  const url = URL.canParse(String(address)) ? new URL(address) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new MusterError('invalid_input', 'The address is not an http:// or https:// URL.', {
    hint: 'Write it in full, such as https://example.com/path.',
  });
}

/** One request, with no redirect followed. Any status resolves; the caller must read or destroy the body. */
export async function httpRequest(address: string | URL, options: HttpOptions): Promise<IncomingMessage> {
  const { env, method, headers, body, signal, lookup, idleSeconds = 300 } = options;
  const url = parseHttpUrl(address);
  const secure = url.protocol === 'https:';
  const { request } = await (secure ? import('node:https') : import('node:http'));
  const proxy = proxyFor(url, env);
  // A pooled socket was opened without the caller's resolver, so such a request gets its own.
  const agent = proxy ? await proxyAgent(proxy, secure) : lookup ? false : undefined;

  return new Promise((resolve, reject) => {
    let response: IncomingMessage | undefined;
    const outgoing = request(url, { method, headers, signal, lookup, agent }, (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    outgoing.setTimeout(idleSeconds * 1000, () => {
      (response ?? outgoing).destroy(new Error(`no answer for ${idleSeconds} seconds`));
    });
    outgoing.on('error', (error) => {
      if (signal?.aborted) return reject(signal.reason);
      if (error instanceof MusterError) return reject(error);
      const cause = messageOf(error) || systemCodeOf(error);
      reject(
        new MusterError(
          'network_failed',
          `Could not reach ${safeUrl(url)}${proxy ? ' by proxy' : ''}: ${cause}`,
          {
            hint:
              options.hint ??
              'Check the address, that the server is running, and HTTPS_PROXY if you need a proxy.',
            retryable: true,
            cause: error,
          },
        ),
      );
    });
    outgoing.end(body);
  });
}

/** Where a response redirects to, if it does. */
export function redirectOf(response: IncomingMessage, from: string | URL): URL | undefined {
  const { location } = response.headers;
  return location && REDIRECTS.has(response.statusCode ?? 0) ? new URL(location, from) : undefined;
}

/** A GET or HEAD that follows redirects. `onHop` sees each address before it is asked, and may throw. */
export async function httpFollow(
  address: string | URL,
  options: HttpOptions & { onHop?: (url: URL, redirect?: IncomingMessage) => void | Promise<void> },
): Promise<IncomingMessage> {
  let url = parseHttpUrl(address);
  let { headers = {} } = options;
  let response: IncomingMessage | undefined;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    await options.onHop?.(url, response);
    response = await httpRequest(url, { ...options, headers });
    const next = redirectOf(response, url);
    if (!next) return response;
    response.resume();
    if (next.origin !== url.origin) {
      headers = Object.fromEntries(Object.entries(headers).filter(([name]) => HARMLESS_HEADERS.test(name)));
    }
    url = next;
  }
  throw new MusterError('network_failed', `${safeUrl(address)} redirects more than ${MAX_REDIRECTS} times.`);
}

export async function readBody(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new MusterError('too_large', `The response is over ${formatBytes(maxBytes)}.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The same transport in the shape of `fetch`, for libraries that take one. It follows no redirect. */
export function createFetch(env: Environment): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (url, init = {}) => {
    const response = await httpRequest(url, {
      env,
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      body: init.body ? new Uint8Array(await new Response(init.body).arrayBuffer()) : undefined,
      signal: init.signal ?? undefined,
    });
    const status = response.statusCode ?? 500;
    const isEmpty = [204, 205, 304].includes(status);
    if (isEmpty) response.resume();
    return new Response(isEmpty ? null : (Readable.toWeb(response) as ReadableStream<Uint8Array>), {
      status,
      statusText: response.statusMessage,
      headers: Object.entries(response.headers).map(([name, value]) => [name, String(value)]),
    });
  };
}
