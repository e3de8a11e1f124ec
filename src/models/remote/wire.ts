import type { ModelReply, ModelRequest } from '../../core/model.ts';
import type { Environment } from '../../core/variables.ts';

/** All that it takes to call one remote model. */
export interface Connection {
  /** `provider/model`. */
  name: string;
  /** The model's name at the provider. */
  model: string;
  endpoint: URL;
  /** False for a gateway, or another server that speaks the provider's format. */
  isOwnEndpoint: boolean;
  apiKey?: string;
  temperature?: number;
  maxOutputTokens?: number;
  contextTokens?: number;
  env: Environment;
  /** What to tell the user when the key is refused, and when the endpoint does not answer. */
  hints: { key: string; endpoint: string };
  redact(text: string): string;
}

/** One attempt at a reply, in one wire format. It throws a retryable error rather than return a part. */
export type Wire = (
  request: ModelRequest,
  onText: (text: string) => void,
  signal: AbortSignal,
) => Promise<ModelReply>;

export type OpenWire = (connection: Connection) => Wire;

/** A path under the endpoint. The query is kept, since Azure's `api-version` is there. */
export function urlAt(endpoint: URL, path: string): URL {
  const url = new URL(endpoint);
  const base = url.pathname.replace(/\/+$/, '');
  url.pathname = base.endsWith(path) ? base : base + path;
  return url;
}

export function bearer({ apiKey }: Connection): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}
