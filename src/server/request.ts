import type { HttpBindings } from '@hono/node-server';
import type { Context as HonoContext, Hono } from 'hono';
import * as z from 'zod/mini';
import { en } from 'zod/locales';
import { MusterError } from '../core/errors.ts';
import { tryParseJson } from '../core/json.ts';

export type HttpApp = Hono<{ Bindings: HttpBindings }>;
export type Context = HonoContext<{ Bindings: HttpBindings }>;

const MAX_PROBLEMS = 5;
const { localeError } = en();

/** `reference` says where the right form is described. */
export function checked<T>(schema: z.ZodMiniType<T>, value: unknown, reference = '/openapi.json'): T {
  const parsed = z.safeParse(schema, value, { error: localeError });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, MAX_PROBLEMS)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  throw new MusterError('invalid_input', `The request is not valid. ${problems.join('; ')}.`, {
    hint: `See ${reference}.`,
  });
}

export async function jsonBody(context: Context): Promise<unknown> {
  const text = await context.req.text();
  const value = text.trim() === '' ? {} : tryParseJson(text.replace(/^\uFEFF/, ''));
  if (value !== undefined) return value;
  throw new MusterError('invalid_input', 'The body is not JSON.', {
    hint: 'Send one JSON object, in UTF-8.',
  });
}

/** Aborts when the caller goes away before it has the whole response. */
export function callerSignal({ env: { outgoing } }: Context): AbortSignal {
  const controller = new AbortController();
  const leave = (): void => {
    if (!outgoing.writableFinished) controller.abort(new MusterError('cancelled', 'The caller went away.'));
  };
  if (outgoing.destroyed) leave();
  else outgoing.once('close', leave);
  return controller.signal;
}
