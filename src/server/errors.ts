import { mapTexts } from '../core/json.ts';
import { loginCommand, wordRemedy, type RemedyWords } from '../core/remedy.ts';
import type { Redact } from '../core/secrets/redactor.ts';
import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { toMusterError, type ErrorData } from '../core/errors.ts';
import type { ApiError, ErrorBody } from './api-types.ts';

/** What the caller can mend is a 4xx, what the operator can a 500, and what a model or tool did a 502. */
const STATUSES: Record<ApiError['code'], ContentfulStatusCode> = {
  usage: 400,
  invalid_input: 400,
  context_exceeded: 400,
  unauthorized: 401,
  forbidden: 403,
  needs_approval: 403,
  not_found: 404,
  agent_not_found: 404,
  run_not_found: 404,
  already_exists: 409,
  ambiguous_agent: 409,
  duplicate_agent: 409,
  merge_conflict: 409,
  cancelled: 409,
  too_large: 413,
  needs_clarification: 422,
  needs_login: 422,
  generation_failed: 422,
  limit_reached: 422,
  rate_limited: 429,

  internal: 500,
  invalid_file: 500,
  agent_file_not_found: 500,
  agent_corrupted: 500,
  missing_variable: 500,
  missing_package: 500,
  lockfile_invalid: 500,
  lockfile_outdated: 500,
  install_failed: 500,
  file_system: 500,
  history_unavailable: 500,
  replay_diverged: 500,
  model_incapable: 500,
  tool_unavailable: 500,
  test_failed: 500,
  check_failed: 500,

  integrity_failed: 502,
  registry_unreachable: 502,
  download_failed: 502,
  network_failed: 502,
  model_unavailable: 502,
  model_failed: 502,
  empty_answer: 502,
  truncated_answer: 502,
  invalid_output: 502,
  tool_failed: 502,
  mcp_failed: 502,
  panel_failed: 502,
  shutting_down: 503,
  timed_out: 504,
};

const RETRY_AFTER_SECONDS = '1';

export const FIXED_AGENTS: ApiError = {
  code: 'forbidden',
  message: 'This server serves only the agents that it was started with.',
  hint: 'To search, install, generate and change agents, start it with no agent named.',
};

const THROUGH_THE_API: RemedyWords = {
  approve:
    'Answer it: GET /api/approvals lists the calls that wait. Or start the server with --yes, or with an --allow for such calls.',
  agree: 'Start the run with POST /api/runs or from the page, to be asked; or start the server with --yes.',
  settle_call: 'Check whether it did. If so, decline its approval. If not, approve it with `redo`.',
  capable_model: "The server's operator has to set a key such as OPENAI_API_KEY, or name a capable model.",
  other_model: "Or have the server's operator choose another model.",
  review_tools: 'Set the tool up on the page, or with POST /api/tools/{name}/review.',
  attach_file: 'Files are sent in `files`.',
  give_inputs: 'Give it under `inputs`.',
  replace: 'Send `replace: true` to replace it.',
  login: (remedy) => `The server's operator has to log in, with ${loginCommand(remedy)}. Then try again.`,
};

/** An error as callers see it: with no secret, and no excerpt of a file. */
export function publicError<Code>(
  { code, message, hint, remedy }: ApiError & { code: Code },
  redact: Redact,
): ApiError & { code: Code } {
  return mapTexts(
    { code, message, hint: remedy ? wordRemedy(remedy, THROUGH_THE_API) : hint, remedy },
    redact,
  );
}

export function shownError(error: ErrorData, redact: Redact): ErrorData {
  return { ...publicError(error, redact), retryable: error.retryable };
}

export function publicFailure(thrown: unknown, redact: Redact): ApiError {
  return publicError(toMusterError(thrown), redact);
}

/** For protocols whose errors are one text. */
export function errorText({ code, message, hint }: ApiError): string {
  return [`${message} (${code})`, hint].filter(Boolean).join('\n');
}

/** With the keys that OpenAI's clients read. They show only the message, so it holds the hint too. */
export function openAiError({ code, message, hint }: ApiError): ApiError & { type: string; param: null } {
  const type = STATUSES[code] < 500 ? 'invalid_request_error' : 'server_error';
  return { code, message: [message, hint].filter(Boolean).join(' '), hint, type, param: null };
}

export function errorResponse(context: Context, error: ApiError): Response {
  const status = STATUSES[error.code];
  if (status === 401) context.header('WWW-Authenticate', 'Bearer');
  if (status === 429 || status === 503) context.header('Retry-After', RETRY_AFTER_SECONDS);
  const body: ErrorBody = { error: context.req.path.startsWith('/v1/') ? openAiError(error) : error };
  return context.json(body, status);
}
