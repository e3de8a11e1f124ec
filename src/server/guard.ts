// Who may call. A page on another site can make a browser send requests to loopback, under the right
// name (then Origin gives it away) or under a name of its own that it points here (then Host does).
import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Context, MiddlewareHandler } from 'hono';
import { errorResponse } from './errors.ts';
import type { ServerSettings } from './settings.ts';

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

export function isLoopback(host: string): boolean {
  const name = withoutBrackets(host).toLowerCase();
  return name === 'localhost' || name === '::1' || (isIP(name) === 4 && name.startsWith('127.'));
}

function nameIn(authority: string): string {
  return withoutBrackets(authority.replace(/:\d+$/, '')).toLowerCase();
}

export function isSameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

export function checkHostAndOrigin({ host: bound, allowedHosts }: ServerSettings): MiddlewareHandler {
  const allowed = new Set(allowedHosts.map(nameIn));
  const ownNames = new Set([bound.toLowerCase(), hostname().toLowerCase()]);
  // An address cannot be pointed elsewhere, as a name can.
  const isOwn = (name: string): boolean =>
    isLoopback(name) || (!isLoopback(bound) && (isIP(name) !== 0 || ownNames.has(name)));

  return async (context, next) => {
    const host = context.req.header('host') ?? '';
    if (!isOwn(nameIn(host)) && !allowed.has(nameIn(host))) {
      return errorResponse(context, {
        code: 'forbidden',
        message: 'This server does not answer to the name in the Host header.',
        hint: 'If the name is its own, start it with --allow-host <name>.',
      });
    }
    const origin = context.req.header('origin');
    const site = origin?.replace(/^https?:\/\//, '');
    // Behind a proxy, the Host that arrives may not be the one that the browser used.
    if (site !== undefined && site.toLowerCase() !== host.toLowerCase() && !allowed.has(nameIn(site))) {
      return errorResponse(context, {
        code: 'forbidden',
        message: 'Requests from pages of another origin are refused.',
        hint: "Call from a program, or from this server's own page.",
      });
    }
    return next();
  };
}

export function requireToken(token: string): MiddlewareHandler {
  return async (context, next) => {
    const [, given = ''] = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '') ?? [];
    if (isSameSecret(given, token)) return next();
    return errorResponse(context, {
      code: 'unauthorized',
      message: given ? 'The token is wrong.' : 'This server needs a token.',
      hint: 'Send the header `Authorization: Bearer <token>`.',
    });
  };
}

const FORWARDING = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

/**
 * Whoever may change a tool can run commands, so that takes the token, or a caller on this machine. A server without
 * a token listens on loopback alone, but a proxy brings strangers there, and one that is allowed for may not say so.
 */
export function mayChange({ token, allowedHosts }: ServerSettings, context: Context): boolean {
  return (
    token !== undefined || (allowedHosts.length === 0 && !FORWARDING.some((name) => context.req.header(name)))
  );
}
