import type { LookupAddress } from 'node:dns';
import { lookup as systemLookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { MusterError } from '../../core/errors.ts';
import type { ToolRunner } from '../../core/tool.ts';
import type { Environment } from '../../core/variables.ts';
import { httpFollow } from '../../system/http.ts';
import { proxyFor } from '../../system/proxy.ts';
import { withTimeLimit } from '../calling/limits.ts';
import { isSuccess, responseText, statusOf, USER_AGENT } from '../calling/response.ts';
import { isPublicAddress } from './addresses.ts';

export interface FetchOptions {
  allowPrivateNetwork: boolean;
  resolve?: (host: string) => Promise<LookupAddress[]>;
  isAllowed?: (address: string) => boolean;
}

const FETCH_SECONDS = 30;
const HEADERS = {
  'user-agent': USER_AGENT,
  accept: 'text/*, application/json, */*;q=0.5',
  'accept-encoding': 'gzip, br',
};

function refusal(host: string): MusterError {
  return new MusterError(
    'invalid_input',
    `${host} is a private, loopback or link-local address, so it was not fetched.`,
    {
      hint: 'The user can allow such addresses with --allow-private-network.',
    },
  );
}

function createGuard(
  options: FetchOptions,
  env: Environment,
): { lookup: LookupFunction; onHop(url: URL): Promise<void> } {
  const { resolve = (host) => systemLookup(host, { all: true }), isAllowed = isPublicAddress } = options;
  const check = (host: string, addresses: { address: string }[]): void => {
    if (!addresses.every(({ address }) => isAllowed(address))) throw refusal(host);
  };
  return {
    // The socket connects to the very addresses that were checked, so a name cannot change its answer in between.
    lookup(host, { all }, done) {
      resolve(host)
        .then((addresses) => {
          check(host, addresses);
          done(null, all ? addresses : (addresses[0]?.address ?? ''), addresses[0]?.family);
        })
        .catch((error: Error) => done(error, ''));
    },
    async onHop(url) {
      const host = url.hostname.replace(/^\[|\]$/g, '');
      if (isIP(host)) return check(host, [{ address: host }]);
      if (!proxyFor(url, env)) return;
      // A proxy resolves the name itself, and may be the only one that can. A local name is never passed to it.
      if (/^[^.]*\.?$|\.(localhost|local|internal)\.?$/.test(host)) throw refusal(host);
      check(host, await resolve(host).catch(() => []));
    },
  };
}

export function createFetchUrl(options: FetchOptions): ToolRunner {
  return (args, { workspace: { env }, signal: runSignal }) =>
    withTimeLimit(FETCH_SECONDS, runSignal, async (signal) => {
      const guard = options.allowPrivateNetwork ? undefined : createGuard(options, env);
      const response = await httpFollow(args.url as string, { env, signal, headers: HEADERS, ...guard });
      const body = await responseText(response);
      const isHtml = response.headers['content-type']?.includes('html');
      const text = isHtml ? (await import('./html.ts')).htmlToText(body) : body;
      if (!isSuccess(response))
        throw new MusterError('tool_failed', `${statusOf(response)}\n${text}`.trimEnd());
      return text;
    });
}
