// Turns what a provider says of a failure into an error with a code and a remedy.
import { MusterError } from '../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import { CAPABLE_MODEL_HINT } from '../../core/model.ts';
import { clip, oneLine } from '../../core/text.ts';
import { safeUrl } from '../../system/http.ts';
import type { Connection } from './wire.ts';

export interface Refusal {
  /** Absent for an error inside a stream that gives no status of its own. */
  status?: number;
  body: string;
  /** The milliseconds that the provider asked for. */
  waitMs?: number;
}

const MAX_MESSAGE_LENGTH = 600;

const CONTEXT_EXCEEDED = [
  /context[_ ]length[_ ]exceeded|maximum (context|prompt) length/i, // OpenAI, OpenRouter, vLLM, xAI
  /(prompt|input) is too long|request_too_large/i, // Anthropic, Bedrock
  /input token count.{0,40}exceeds/i, // Google
  /exceed.{0,40}context[_ ](size|window|length|limit)/i, // llama-server, Ollama, Anthropic, OpenAI
  /(greater|larger|longer) than.{0,30}(context length|model length)|context length of only/i, // LM Studio, vLLM
  /too large for model|reduce the length of the messages|exceeded model token limit/i, // Mistral, Groq, Kimi
];
/** OpenAI reports an empty account with the status of a rate limit. */
const OUT_OF_CREDIT = /insufficient_quota|credit balance is too low/i;
/** Google reports a wrong key as a 400. */
const WRONG_KEY = /API_KEY_INVALID/;
const NO_TOOLS =
  /does not support tools|no endpoints found that support tool|tools param requires --jinja|enable-auto-tool-choice/i;

const STATUS_OF_KIND = new Map<unknown, number>([
  ['invalid_request_error', 400],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
]);

const CONTEXT_HINT = 'Shorten the input, or choose a model with a larger context with --model.';

function messageIn(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return messageIn(value[0]);
  if (!isObject(value)) return undefined;
  const message = messageIn(value.error) ?? messageIn(value.message) ?? messageIn(value.detail);
  // OpenRouter says only "Provider returned error", and keeps the provider's own words here.
  const raw = isObject(value.metadata) ? value.metadata.raw : undefined;
  return typeof raw === 'string' ? `${message}: ${messageIn(tryParseJson(raw)) ?? raw}` : message;
}

/** The provider's own words. Secrets go before the text is cut, so that no half of one is left. */
function quote(connection: Connection, body: string): string {
  const message = messageIn(tryParseJson(body)) ?? /<title>([^<]*)/i.exec(body)?.[1] ?? body;
  return clip(oneLine(connection.redact(message)), MAX_MESSAGE_LENGTH) || 'no reason given';
}

export function refusalError(connection: Connection, refusal: Refusal): MusterError {
  const { status, body } = refusal;
  const { name, endpoint, key, hints } = connection;
  const message = `${name} at ${safeUrl(endpoint)} answered ${status ?? 'with an error'}: ${quote(connection, body)}`;

  if (status === 402 || OUT_OF_CREDIT.test(body)) {
    const hint = "Check the account's credit, or choose another model with --model.";
    return new MusterError('model_unavailable', message, { hint });
  }
  if (status === 429) {
    const hint = 'Try again later, make fewer calls at once, or choose another model with --model.';
    return new MusterError('rate_limited', message, {
      hint,
      retryable: true,
      cause: { waitMs: refusal.waitMs },
    });
  }
  if (status === 413 || CONTEXT_EXCEEDED.some((wording) => wording.test(body))) {
    return new MusterError('context_exceeded', message, { hint: CONTEXT_HINT });
  }
  if (NO_TOOLS.test(body)) return new MusterError('model_incapable', message, { hint: CAPABLE_MODEL_HINT });
  if (status === 401 || status === 403 || WRONG_KEY.test(body)) {
    return new MusterError('model_unavailable', message, { hint: key.hint });
  }
  if (status === 404) return new MusterError('model_unavailable', message, { hint: hints.notFound });
  if (status === 407) {
    return new MusterError('network_failed', message, {
      hint: 'Check the user and password in HTTPS_PROXY.',
    });
  }
  if (status === undefined || status === 408 || status === 409 || (status >= 500 && status !== 501)) {
    const hint = 'Try again later, or choose another model with --model.';
    return new MusterError('model_failed', message, {
      hint,
      retryable: true,
      cause: { waitMs: refusal.waitMs },
    });
  }
  const hint = "Check the model's settings and the agent's schemas against that message.";
  return new MusterError('model_failed', message, { hint });
}

/** An error that came inside a reply whose status was 200. */
export function streamedError(connection: Connection, error: unknown): MusterError {
  const { code: given, status: stated, type } = isObject(error) ? error : ({} as JsonObject);
  const code = Number(given) || Number(stated) || STATUS_OF_KIND.get(given) || STATUS_OF_KIND.get(type) || 0;
  const status = code >= 400 && code < 600 ? code : undefined;
  return refusalError(connection, { status, body: JSON.stringify({ error }) });
}

/** The wait travels as the error's cause, which is never shown or stored. */
export function askedWaitOf({ cause }: MusterError): number | undefined {
  return isObject(cause) && typeof cause.waitMs === 'number' ? cause.waitMs : undefined;
}

export function brokenReply(
  { name, endpoint }: Connection,
  how = 'ended before it was finished',
): MusterError {
  return new MusterError('model_failed', `The answer of ${name} at ${safeUrl(endpoint)} ${how}.`, {
    hint: 'Try again. If it goes on, check the server and any proxy on the way.',
    retryable: true,
  });
}
