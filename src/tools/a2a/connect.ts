// Finds a remote agent's card, and makes a client for it.
import type { AgentCard } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  type AgentCardResolver,
  type Client,
} from '@a2a-js/sdk/client';
import type { HttpCall } from '../../core/tool.ts';
import type { Environment } from '../../core/variables.ts';
import { createFetch, readBody } from '../../system/http.ts';
import { buildRequest } from '../kinds/http-request.ts';
import type { Filling } from '../calling/template.ts';

const CARD_PATH = '.well-known/agent-card.json';
const MAX_RESPONSE_BYTES = 16 * 1024 ** 2;
const MAX_REDIRECTS = 5;

/** Web frameworks add or drop a last slash with such a redirect, which keeps the method and the origin. */
function nearbyRedirect({ status, headers }: Response, from: URL): URL | undefined {
  const location = status === 307 || status === 308 ? headers.get('location') : null;
  const target = location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  return target?.origin === from.origin ? target : undefined;
}

/** A card may send its callers elsewhere. The headers go only to the origin that the file names. */
function fetchFor(
  origin: string,
  secret: Record<string, string>,
  env: Environment,
  signal: AbortSignal,
): typeof fetch {
  const send = createFetch(env);
  return async (address, init = {}) => {
    let url = new URL(address instanceof Request ? address.url : address);
    const headers = new Headers(init.headers);
    if (url.origin === origin) for (const [name, value] of Object.entries(secret)) headers.set(name, value);
    for (let hop = 0; ; hop++) {
      const response = await send(url, { ...init, headers, signal: init.signal ?? signal });
      const body = response.body && (await readBody(response.body, MAX_RESPONSE_BYTES));
      const next = hop < MAX_REDIRECTS && nearbyRedirect(response, url);
      if (!next) return new Response(body, response);
      url = next;
    }
  };
}

function isAt({ supportedInterfaces = [] }: Partial<AgentCard>, address: URL): boolean {
  const pathOf = (url: string | URL): string => new URL(url, address).pathname.replace(/\/$/, '');
  return supportedInterfaces.some(({ url }) => pathOf(url) === pathOf(address));
}

/** The root's card counts only when it names this address, since a host may have many agents. */
async function findCard(resolver: AgentCardResolver, address: URL): Promise<AgentCard> {
  const cardAt = (pathname: string): Promise<AgentCard> =>
    resolver.resolve(Object.assign(new URL(address), { pathname }).href, '');
  if (address.pathname.endsWith('.json')) return cardAt(address.pathname);
  try {
    return await cardAt(address.pathname.replace(/\/?$/, `/${CARD_PATH}`));
  } catch (error) {
    const card = address.pathname !== '/' && (await cardAt(`/${CARD_PATH}`).catch(() => undefined));
    if (card && isAt(card, address)) return card;
    throw error;
  }
}

export async function connect(call: HttpCall, filling: Filling, signal: AbortSignal): Promise<Client> {
  const { url, headers } = buildRequest(call, { ...filling, args: {}, parameters: {} });
  const options = {
    fetchImpl: fetchFor(url.origin, headers, filling.env, signal),
    legacyCompat: { enabled: true },
  };
  const card = await findCard(new DefaultAgentCardResolver(options), url);
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
  return new ClientFactory({ transports }).createFromAgentCard(card);
}
