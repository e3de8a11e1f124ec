import { unescape } from 'node:querystring';
import { messageOf } from '../../core/errors.ts';
import { encodeForUrl } from '../../core/text.ts';
import type { Workspace } from '../../core/workspace.ts';
import { httpFollow, readBody, safeUrl } from '../../system/http.ts';
import type { Registry } from './added.ts';
import { unreachable, type Source } from './source.ts';

const IDLE_SECONDS = 15;

export function httpSource(
  { env }: Workspace,
  registry: Registry,
  token: string | undefined,
  signal?: AbortSignal,
): Source {
  const [, folder = '', index] = /^(.*?)(?:\/([^/]+\.json)|\/*)$/.exec(registry.address) ?? [];
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const failed = (error: unknown): never => {
    signal?.throwIfAborted();
    throw unreachable(registry, messageOf(error));
  };
  const loginHint = registry.token_env
    ? `Check the token in ${registry.token_env}.`
    : `Put its token in a variable: \`muster registry add ${registry.name} ${registry.address} --token-env VARIABLE\`.`;

  return {
    index: index && unescape(index),
    async read(path, maxBytes) {
      const url = `${folder}/${path.split('/').map(encodeForUrl).join('/')}`;
      const response = await httpFollow(url, { env, headers, signal, idleSeconds: IDLE_SECONDS }).catch(
        failed,
      );
      const status = response.statusCode;
      if (status === 200) return readBody(response, maxBytes).catch(failed);
      response.destroy();
      if (status === 404) return undefined;
      const hint = status === 401 || status === 403 ? loginHint : undefined;
      throw unreachable(registry, `${safeUrl(url)} answered ${status}.`, hint);
    },
  };
}
