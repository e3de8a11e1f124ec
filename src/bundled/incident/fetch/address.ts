// Anyone who can start a run can name an address, so only the environment decides where credentials go.
import { MusterError } from '../../../core/errors.ts';
import type { Environment } from '../../../core/variables.ts';

export type SourceName = 'prometheus' | 'loki' | 'jaeger';

const EXAMPLES: Record<SourceName, string> = {
  prometheus: 'http://localhost:9090',
  loki: 'http://localhost:3100',
  jaeger: 'http://localhost:16686',
};
/** What people copy from a browser or a client's settings, after the server's own address. */
const PAGE = /\/(?:(?:loki\/)?api\/v[13](?:\/.*)?|graph|query|search)?\/*$/;

export interface Address {
  source: SourceName;
  /** With no slash at its end. */
  base: string;
  headers: Record<string, string>;
  /** What to do when the server wants credentials. */
  loginHint: string;
}

function baseOf(written: string): string | undefined {
  const text = written.trim();
  const whole = /^[\w.-]+:\d+(\/|$)/.test(text) ? `http://${text}` : text;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  const isPlain =
    url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash);
  return isPlain ? url.origin + url.pathname.replace(PAGE, '') : undefined;
}

export function addressOf(source: SourceName, written: string, env: Environment): Address {
  const prefix = source.toUpperCase();
  const base = baseOf(written);
  if (!base) {
    // It may hold a password, so it is not repeated.
    throw new MusterError(
      'invalid_input',
      `The input ${source} is not a plain http:// or https:// address.`,
      {
        hint: `Write it like ${EXAMPLES[source]}, with no password or query. A token goes in ${prefix}_TOKEN.`,
      },
    );
  }
  const setting = (name: string): string => env[`${prefix}_${name}`]?.trim() ?? '';
  if (baseOf(setting('URL')) !== base) {
    const loginHint = `Set ${prefix}_TOKEN, and ${prefix}_URL to this address: credentials go to no other.`;
    return { source, base, headers: {}, loginHint };
  }
  const [token, user, tenant] = [setting('TOKEN'), setting('USER'), setting('TENANT')];
  const authorization = user
    ? `Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`
    : `Bearer ${token}`;
  return {
    source,
    base,
    headers: { ...(token && { authorization }), ...(tenant && { 'x-scope-orgid': tenant }) },
    loginHint: `Check ${prefix}_TOKEN, and ${prefix}_USER and ${prefix}_TENANT if the server needs them.`,
  };
}
