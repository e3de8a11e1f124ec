import type { IncomingMessage } from 'node:http';
import type { HttpCall, ToolResult } from '../../core/tool.ts';
import type { Environment } from '../../core/variables.ts';
import { httpRequest, redirectOf, safeUrl } from '../../system/http.ts';
import { isSuccess, responseText, statusOf, USER_AGENT } from '../calling/response.ts';
import { failure, resultOfOutput } from '../calling/result.ts';
import type { Filling } from '../calling/template.ts';
import { buildRequest, type HttpRequest } from './http-request.ts';

const MAX_REDIRECTS = 5;

/** Redirects are followed within the origin only: another is not the server that the tool's author named. */
async function send(
  request: HttpRequest,
  env: Environment,
  signal: AbortSignal,
  hops = 0,
): Promise<IncomingMessage> {
  const { url, method, body } = request;
  const headers = { 'user-agent': USER_AGENT, ...request.headers };
  const response = await httpRequest(url, { env, method, headers, body, signal, idleSeconds: 0 });
  const next = redirectOf(response, url);
  const keepsMethod = method === 'GET' || response.statusCode === 307 || response.statusCode === 308;
  if (next?.origin !== url.origin || !keepsMethod || hops === MAX_REDIRECTS) return response;
  response.resume();
  return send({ ...request, url: next }, env, signal, hops + 1);
}

export async function runHttp(call: HttpCall, filling: Filling, signal: AbortSignal): Promise<ToolResult> {
  const request = buildRequest(call, filling);
  const response = await send(request, filling.env, signal);
  const text = await responseText(response);
  if (isSuccess(response)) return resultOfOutput(text || statusOf(response));
  const next = redirectOf(response, request.url);
  if (!next) return failure(`${statusOf(response)}\n${text}`.trimEnd());
  // "See Other" is how a server says that it has done what was asked.
  const moved = `${statusOf(response)}: the redirect to ${safeUrl(next)} was not followed.`;
  return response.statusCode === 303 && request.method !== 'GET' ? { text: moved } : failure(moved);
}
