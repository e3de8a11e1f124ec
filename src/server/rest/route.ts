import type * as z from 'zod/mini';
import { MusterError } from '../../core/errors.ts';
import { checked, jsonBody, type Context } from '../request.ts';

export interface Parameter {
  name: string;
  in: 'query' | 'header';
  description: string;
  required?: boolean;
}

/** One declaration serves the router and the OpenAPI document, so that they cannot drift apart. */
export interface Route {
  id: string;
  method: 'get' | 'post';
  /** With `{name}` for a parameter. */
  path: string;
  summary: string;
  parameters?: Parameter[];
  body?: z.ZodMiniType;
  /** By status. `events` is the schema of each server-sent event. */
  responses: Record<number, { description: string; json?: z.ZodMiniType; events?: z.ZodMiniType }>;
  /** Needs no token. */
  open?: boolean;
  handle(context: Context): Response | Promise<Response>;
}

/** The `body` and `handle` of a route whose handler is given its body, checked. */
export function taking<T>(
  body: z.ZodMiniType<T>,
  handle: (context: Context, body: T) => Response | Promise<Response>,
): Pick<Route, 'body' | 'handle'> {
  return { body, handle: async (context) => handle(context, checked(body, await jsonBody(context))) };
}

export function pathParameter(context: Context, name: string): string {
  return context.req.param(name) ?? '';
}

export function wholeNumber(name: string, text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new MusterError('invalid_input', `${name} is not a whole number.`, { hint: 'See /openapi.json.' });
}

export function found<T>(run: T | undefined): T {
  if (run) return run;
  throw new MusterError('run_not_found', 'There is no such run.', { hint: 'GET /api/runs lists them.' });
}
