import type { ErrorDetails } from '../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { ToolCall } from '../../core/message.ts';
import type { ModelReply, ModelRequest } from '../../core/model.ts';
import type { Environment } from '../../core/variables.ts';

export interface Key {
  value?: string;
  /** The variable or the field that it came from, or should have. */
  source: string;
  /** What to tell the user when it is missing or refused. */
  advice: ErrorDetails;
}

/** All that it takes to call one remote model. */
export interface Connection {
  /** `provider/model`. */
  name: string;
  provider: string;
  /** The model's name at the provider. */
  model: string;
  endpoint: URL;
  /** False when a variable or a `base_url` gave the endpoint. */
  isDefaultEndpoint: boolean;
  key: Key;
  temperature?: number;
  maxOutputTokens?: number;
  contextTokens?: number;
  env: Environment;
  hints: { unreachable: string; notFound: string };
  redact(text: string): string;
}

/** One attempt at a reply, in one wire format. It throws a retryable error rather than return a part. */
export type Wire = (
  request: ModelRequest,
  onText: (text: string) => void,
  signal: AbortSignal,
) => Promise<ModelReply>;

export type OpenWire = (connection: Connection) => Wire;

/** Stands in for a blank text, which Anthropic and Google refuse, also behind a gateway. */
export const NOTHING = '(empty)';

/** A path under the endpoint. The query is kept, since Azure's `api-version` is there. */
export function urlAt(endpoint: URL, path: string): URL {
  const url = new URL(endpoint);
  const base = url.pathname.replace(/\/+$/, '');
  url.pathname = base.endsWith(path) ? base : base + path;
  return url;
}

export function bearer({ key }: Connection): Record<string, string> {
  return key.value ? { authorization: `Bearer ${key.value}` } : {};
}

/** For formats that carry a past call's arguments as an object. Malformed ones have had their answer already. */
export function argumentsOf(call: ToolCall): JsonObject {
  const parsed = tryParseJson(call.arguments);
  return isObject(parsed) ? parsed : {};
}
