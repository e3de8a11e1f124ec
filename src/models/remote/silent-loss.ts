// Notices a server that cut the prompt, or dropped the tools, and answered as if it had not.
import { MusterError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import type { ModelReply, ModelRequest } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import { httpRequest, readBody, safeUrl } from '../../system/http.ts';
import { bearer, type Connection } from './wire.ts';

/** Tokenizers split text about like this first, and never join two of the pieces again. */
const PIECE = /[^\s\p{L}\p{N}]?[\p{L}\p{M}]{1,12}|\p{N}{1,3}|[^\s\p{L}\p{N}]{1,12}/gu;
const SAFETY_MARGIN = 0.9;
const SMALLEST_WINDOW = 2048;
/** A cut prompt fills its window, give or take a few special tokens. */
const WINDOW_SLACK = 8;
const MAX_PROPS_BYTES = 1024 * 1024;

/** No tokenizer makes fewer tokens of these texts. */
function fewestTokens(texts: string[]): number {
  let pieces = 0;
  for (const text of texts) while (PIECE.test(text)) pieces++;
  return Math.floor(pieces * SAFETY_MARGIN);
}

function fillsWindow(tokens: number): boolean {
  const nearestPowerOfTwo = 2 ** Math.round(Math.log2(tokens));
  return nearestPowerOfTwo >= SMALLEST_WINDOW && Math.abs(tokens - nearestPowerOfTwo) <= WINDOW_SLACK;
}

export function cutPrompt({ name, endpoint, provider }: Connection, read: number): MusterError {
  const message = `${name} at ${safeUrl(endpoint)} read only ${plural(read, 'token')} of a longer prompt, so its answer was not used.`;
  const forOllama =
    provider === 'ollama' ? '' : ' For Ollama, use --model ollama/<name>, which sizes the context.';
  return new MusterError('context_exceeded', message, {
    hint: `Shorten the input, or give the model a larger context.${forOllama}`,
  });
}

export function droppedTools({ name, endpoint }: Connection): MusterError {
  const message = `${name} at ${safeUrl(endpoint)} drops the agent's tools, because its chat template has no place for them.`;
  return new MusterError('model_incapable', message, {
    remedy: { action: 'capable_model', note: 'Serve a model that calls tools.' },
  });
}

/**
 * Throws when the server counted fewer tokens than it was sent. Gateways and mocks make counts up, or
 * leave cached tokens out, so unless the server is known to count truly, only a full window is evidence.
 */
export function checkAllWasRead(
  connection: Connection,
  { system, messages, tools }: ModelRequest,
  reply: ModelReply,
  countsTruly: boolean,
): void {
  const read = reply.usage.input_tokens;
  if (read === 0 || !(countsTruly || fillsWindow(read))) return;
  const conversation = fewestTokens([system, ...messages.map(({ text }) => text)]);
  if (read < conversation) throw cutPrompt(connection, read);
  if (!countsTruly || reply.message.toolCalls.length > 0) return;
  const offered = fewestTokens(tools.flatMap(({ name, description }) => [name, description]));
  if (read < conversation + offered) throw droppedTools(connection);
}

/** Asks llama-server about its chat template. A server that does not say gets the benefit of the doubt. */
export async function templateTakesTools(connection: Connection, signal: AbortSignal): Promise<boolean> {
  const url = new URL(connection.endpoint);
  url.pathname = url.pathname.replace(/(\/v1)?(\/chat\/completions)?\/?$/, '/props');
  // A server of several models answers for one only when it is named.
  url.searchParams.set('model', connection.model);
  const body = await httpRequest(url, {
    env: connection.env,
    headers: bearer(connection),
    signal,
    idleSeconds: 5,
  })
    .then((response) => readBody(response, MAX_PROPS_BYTES))
    .catch(() => '');
  signal.throwIfAborted();
  const props = tryParseJson(String(body));
  const abilities = isObject(props) ? props.chat_template_caps : undefined;
  return !isObject(abilities) || abilities.supports_tools !== false;
}
