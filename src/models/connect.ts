// Settles where a remote model is, and which key may go there.
import { MusterError } from '../core/errors.ts';
import { createRedactor, secretsIn } from '../core/secrets.ts';
import { suggest } from '../core/suggest.ts';
import { expandVariables, type Environment } from '../core/variables.ts';
import { firstSet, type Chosen } from './choose.ts';
import { PROVIDERS, type Provider } from './providers.ts';
import type { Connection } from './remote/wire.ts';

export function providerOf({ provider, name, why }: Chosen): Provider {
  const found = PROVIDERS.get(provider);
  if (found) return found;
  const known = [...PROVIDERS.keys(), 'local'];
  const near = provider === 'gemini' ? 'google' : suggest(provider, known);
  const written = name ? `${provider}/${name}` : provider;
  throw new MusterError('usage', `The model "${written}", from ${why}, names no known provider.`, {
    hint: near
      ? `Did you mean ${near}/${name ?? '<model>'}?`
      : `Write it as provider/model. The providers are ${known.join(', ')}.`,
  });
}

function parseEndpoint(address: string, provider: Provider, source: string): URL {
  const complete = provider.completeEndpoint?.(address.trim()) ?? address.trim();
  if (/^https?:\/\//i.test(complete) && URL.canParse(complete)) return new URL(complete);
  throw new MusterError('usage', `The endpoint from ${source} is not an http:// or https:// URL.`, {
    hint: `Write it in full, such as ${provider.endpoint ?? 'http://localhost:8080/v1'}.`,
  });
}

/** Where the provider is when no `base_url` says otherwise. */
function usualEndpoint(provider: Provider, env: Environment): URL | undefined {
  const variable = firstSet(provider.endpointVariables, env);
  if (variable) return parseEndpoint(env[variable] ?? '', provider, variable);
  return provider.endpoint ? new URL(provider.endpoint) : undefined;
}

function checkKey(key: string | undefined, source: string): string | undefined {
  const trimmed = key?.trim() || undefined;
  if (trimmed === undefined || /^[ -~]+$/.test(trimmed)) return trimmed;
  throw new MusterError('usage', `The key in ${source} holds a character that no key has.`, {
    hint: 'Copy it again, with no line break or curly quote.',
  });
}

export function connect(chosen: Chosen, provider: Provider, env: Environment): Connection {
  const expand = (field: 'base_url' | 'api_key'): string | undefined =>
    (chosen[field] && expandVariables(chosen[field], env, `model.${field}`)) || undefined;

  const model = chosen.name ?? provider.defaultModel;
  if (!model) {
    throw new MusterError('usage', `No model is named for ${chosen.provider}, in ${chosen.why}.`, {
      hint: `Write it as ${chosen.provider}/<model>.`,
    });
  }
  const name = `${chosen.provider}/${model}`;

  const baseUrl = expand('base_url');
  const usual = usualEndpoint(provider, env);
  const endpoint = baseUrl ? parseEndpoint(baseUrl, provider, 'model.base_url') : usual;
  const endpointSource = baseUrl ? 'model.base_url' : provider.endpointVariables[0];
  if (!endpoint) {
    throw new MusterError('usage', `${name} has no endpoint.`, {
      hint: `Give the model a base_url, or set ${endpointSource}.`,
    });
  }
  const isOwnEndpoint = provider.endpoint !== undefined && endpoint.host === new URL(provider.endpoint).host;

  const givenKey = expand('api_key');
  const keyVariable = firstSet(provider.keyVariables, env) ?? provider.keyVariables[0] ?? '';
  const isForeign =
    chosen.isFileEndpoint && endpoint.href !== usual?.href && endpoint.href !== provider.endpoint;
  const keySource = givenKey ? 'model.api_key' : keyVariable;
  const apiKey = checkKey(givenKey ?? (isForeign ? undefined : env[keyVariable]), keySource);
  if (!apiKey && provider.needsKey && isOwnEndpoint && !isForeign) {
    throw new MusterError('model_unavailable', `${name} needs a key, and ${keyVariable} is not set.`, {
      hint: `Set ${keyVariable}, or choose another model with --model.`,
    });
  }

  let keyHint = `${apiKey ? 'Check' : 'Set'} ${keySource}, or choose another model with --model.`;
  if (isForeign && !givenKey) {
    keyHint = `Your keys do not go to an endpoint that an agent file chose. If you trust it, give the model \`api_key: \${${keyVariable}}\`.`;
  }
  return {
    name,
    model,
    endpoint,
    isOwnEndpoint,
    apiKey,
    temperature: chosen.temperature,
    maxOutputTokens: chosen.max_output_tokens,
    contextTokens: chosen.context_tokens,
    env,
    hints: {
      key: keyHint,
      endpoint: `Check that the server is running and that ${endpointSource} is right, and HTTPS_PROXY if you need a proxy. Or choose another model with --model.`,
    },
    redact: createRedactor([apiKey ?? '', ...secretsIn(env)]),
  };
}
