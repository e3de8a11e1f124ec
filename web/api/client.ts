import { isObject } from '../../src/core/json.ts';
import type { ApiError } from '../../src/server/api-types.ts';

const TOKEN_KEY = 'muster.token';
export const UNAUTHORIZED_EVENT = 'muster:unauthorized';
/** This page has changed something on the server, so its lists need not wait for their next look. */
export const CHANGED_EVENT = 'muster:changed';

/** What the page tells a person about a failure. */
export interface Problem extends Omit<ApiError, 'code'> {
  code?: ApiError['code'] | 'unreachable';
}

export const UNREACHABLE: Problem = {
  code: 'unreachable',
  message: 'The server cannot be reached.',
  hint: 'Check that it is still running.',
};

export function failure(problem: Problem): Error {
  return new Error(problem.message, { cause: problem });
}

export function problemOf(thrown: unknown): Problem {
  if (!(thrown instanceof Error)) return { message: String(thrown) };
  return isProblem(thrown.cause) ? thrown.cause : { message: thrown.message };
}

function isProblem(value: unknown): value is Problem {
  return isObject(value) && typeof value.message === 'string';
}

/** It lasts as long as the tab, and is never put in an address or a cookie. */
export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export interface RequestOptions {
  /** Makes it a POST. */
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** The address is relative, so the page also works below a proxy's path. */
export async function send(path: string, { body, headers, signal }: RequestOptions = {}): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(`api/${path}`, {
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
    headers: {
      ...(body && { 'Content-Type': 'application/json' }),
      ...(token && { Authorization: `Bearer ${token}` }),
      ...headers,
    },
    cache: 'no-store',
    signal,
  }).catch(() => {
    throw failure(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(UNAUTHORIZED_EVENT));
  const answer: unknown = await response.json().catch(() => undefined);
  const isExplained = isObject(answer) && isProblem(answer.error);
  throw failure(
    isExplained ? (answer.error as Problem) : { message: `The server answered ${response.status}.` },
  );
}

export async function request<Answer>(path: string, options?: RequestOptions): Promise<Answer> {
  return (await send(path, options)).json() as Promise<Answer>;
}

let changes = 0;

/** An answer may be out of date if this has risen while it was on its way. */
export const changesMade = (): number => changes;

export function announceChange(): void {
  changes++;
  dispatchEvent(new Event(CHANGED_EVENT));
}

export function change<Answer>(path: string, body: object = {}): Promise<Answer> {
  return request<Answer>(path, { body }).finally(announceChange);
}
