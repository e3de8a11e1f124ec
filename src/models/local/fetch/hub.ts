import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { MusterError, messageOf } from '../../../core/errors.ts';
import { isObject, tryParseJson } from '../../../core/json.ts';
import type { Environment } from '../../../core/variables.ts';
import { httpFollow } from '../../../system/http.ts';
import type { HubSource } from '../reference.ts';

export interface HubFile {
  url: string;
  size?: number;
  /** The SHA-256 of a large file, or git's SHA-1 of a small one. */
  hash?: string;
}

export interface HubDenial {
  /** A clause, such as "huggingface.co refused it with 403". */
  reason: string;
  /** Set when the hub answered, and asking again soon would change nothing. */
  refusedWith?: number;
  /** Set when no answer came. */
  isOutOfReach?: boolean;
}

const ANSWER_SECONDS = 15;
const REFUSALS = new Set([401, 403, 404, 410, 451]);

export function isOffline(env: Environment): boolean {
  return /^(1|true|yes|on)$/i.test(env.HF_HUB_OFFLINE ?? '');
}

function endpoint(env: Environment): string {
  return (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

/** The hub's name for messages, without any password in its address. */
export function hubName(env: Environment): string {
  return URL.canParse(endpoint(env)) ? new URL(endpoint(env)).host : 'HF_ENDPOINT';
}

export function hubHeaders(env: Environment): Record<string, string> {
  const token = env.HF_TOKEN?.trim();
  return { 'accept-encoding': 'identity', ...(token && { authorization: `Bearer ${token}` }) };
}

function hashIn(header: string | string[] | undefined): string | undefined {
  return /^"?([0-9a-f]{64}|[0-9a-f]{40})"?$/.exec(String(header))?.[1];
}

/** Asks about a file without fetching it. */
export async function lookUp(
  env: Environment,
  repo: string,
  file: string,
  signal: AbortSignal,
): Promise<HubFile | HubDenial> {
  if (isOffline(env)) return { reason: 'HF_HUB_OFFLINE is set' };
  const url = `${endpoint(env)}/${repo}/resolve/main/${file}`;
  let linkedHash: string | undefined;
  let response: IncomingMessage;
  try {
    response = await httpFollow(url, {
      env,
      method: 'HEAD',
      headers: hubHeaders(env),
      signal,
      idleSeconds: ANSWER_SECONDS,
      // The hub states the hash as it redirects. The etag of the store behind it may be something else.
      onHop: (_, redirect) => void (linkedHash ??= hashIn(redirect?.headers['x-linked-etag'])),
    });
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof MusterError && error.cause ? error.cause : error;
    const reason = `${hubName(env)} could not be reached (${messageOf(cause) || 'no connection'})`;
    return { reason, isOutOfReach: true };
  }
  const { statusCode = 0, headers } = response.resume();
  if (REFUSALS.has(statusCode)) {
    return { reason: `${hubName(env)} refused it with ${statusCode}`, refusedWith: statusCode };
  }
  if (statusCode !== 200) return { reason: `${hubName(env)} answered ${statusCode}` };
  const hash = linkedHash ?? hashIn(headers['x-linked-etag']) ?? hashIn(headers.etag);
  return { url, hash, size: Number(headers['content-length']) || undefined };
}

async function findQuantisation(
  env: Environment,
  { repo, quantisation }: HubSource,
  signal: AbortSignal,
): Promise<string | undefined> {
  const options = { env, headers: hubHeaders(env), signal, idleSeconds: ANSWER_SECONDS };
  const listing = tryParseJson(await text(await httpFollow(`${endpoint(env)}/api/models/${repo}`, options)));
  const entries: unknown[] = isObject(listing) && Array.isArray(listing.siblings) ? listing.siblings : [];
  const wanted = new RegExp(`^(?!mmproj).*[-_.]${quantisation}\\.gguf$`, 'i');
  return entries.map((entry) => String(isObject(entry) && entry.rfilename)).find((name) => wanted.test(name));
}

/** As `lookUp`, but a denial is `model_unavailable`. */
export async function requireFile(
  env: Environment,
  source: HubSource,
  file: string,
  signal: AbortSignal,
): Promise<HubFile> {
  let answer = await lookUp(env, source.repo, file, signal);
  if ('reason' in answer && answer.refusedWith === 404 && source.quantisation) {
    const actual = await findQuantisation(env, source, signal);
    if (actual) answer = await lookUp(env, source.repo, actual, signal);
  }
  if (!('reason' in answer)) return answer;
  const remedy = answer.refusedWith
    ? 'check the name, and set HF_TOKEN if the model is gated'
    : isOffline(env)
      ? 'unset HF_HUB_OFFLINE for one run'
      : 'check the connection, HTTPS_PROXY and HF_ENDPOINT';
  throw new MusterError('model_unavailable', `Could not fetch ${source.repo}/${file}: ${answer.reason}.`, {
    remedy: { action: 'capable_model', note: `To fetch this one, ${remedy}.` },
    cause: answer,
  });
}

/** The hub's answer, if the error is that of `requireFile`. */
export function denialIn(error: unknown): HubDenial | undefined {
  const cause = error instanceof MusterError && error.code === 'model_unavailable' ? error.cause : undefined;
  const isDenial = isObject(cause) && !(cause instanceof Error) && typeof cause.reason === 'string';
  return isDenial ? (cause as unknown as HubDenial) : undefined;
}
