// From a webhook's request to the input of a run, for /webhooks/<agent> and /triggers/<name> alike.
import { alertNoticeIn, type AlertNotice } from '../../core/alert-notice.ts';
import { isObject, type JsonObject, parseExactJson } from '../../core/json.ts';
import { matchesPattern } from '../../core/pattern.ts';
import { decodeText } from '../../system/text-file.ts';
import type { RunState } from '../api-types.ts';
import { errorResponse } from '../errors.ts';
import { rawBody, type Context } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import { refusalOf, SCHEMES, type Header, type SchemeName } from './schemes.ts';

export interface Webhook {
  scheme: SchemeName;
  secret: string;
  /** The types that start a run, with `*` for anything. Absent means all. */
  events?: string[];
  /** With this, a notice of alerts starts a run only while one fires, unless `events` says otherwise. */
  keyOfAlerts?: (notice: AlertNotice) => Promise<string>;
}

export interface Received {
  input: string;
  /** The same each time that the sender sends this event. */
  key?: string;
  event?: string;
  /** The name of the first alert that fires. */
  alert?: string;
}

export interface Taken {
  state: Pick<RunState, 'run_id' | 'agent' | 'status'>;
  isRepeat: boolean;
}

const FORM = /^application\/x-www-form-urlencoded/i;
const STARTS_AS_FORM = /^[\w.%[\]+-]+=\S*$/;

/** A form becomes JSON. GitHub and Slack put theirs in one field. curl calls whatever it sends a form. */
function textOf(body: Buffer, header: Header): string {
  const text = decodeText(body);
  if (!FORM.test(header('content-type') ?? '') || !STARTS_AS_FORM.test(text)) return text;
  const form = new URLSearchParams(text);
  const payload = form.get('payload');
  if (payload !== null && isObject(parseExactJson(payload))) return payload;
  const valueOf = (name: string): unknown =>
    form.getAll(name).length > 1 ? form.getAll(name) : form.get(name);
  return JSON.stringify(
    Object.fromEntries(Array.from(new Set(form.keys()), (name) => [name, valueOf(name)])),
  );
}

function inputOf(
  text: string,
  payload: JsonObject | undefined,
  scheme: SchemeName,
  event: string | undefined,
): string {
  if (!payload) return text;
  // Slack still sends its old verification token with every event.
  if (scheme === 'slack') return JSON.stringify({ ...payload, token: undefined });
  if (scheme !== 'github' || event === undefined || 'event' in payload) return text;
  // GitHub names the event only in a header. The text is edited, since parsing would round a long number.
  return text.replace(
    '{',
    () => `{"event":${JSON.stringify(event)}${Object.keys(payload).length > 0 ? ',' : ''}`,
  );
}

function nameOf(value: unknown): string | undefined {
  return typeof value === 'number' || (typeof value === 'string' && value !== '') ? String(value) : undefined;
}

export async function receive(
  context: Context,
  { scheme: name, secret, events, keyOfAlerts }: Webhook,
  take: (received: Received) => Promise<Taken>,
): Promise<Response> {
  const scheme = SCHEMES[name];
  const header: Header = (wanted) => context.req.header(wanted);
  const body = await rawBody(context);
  const message = refusalOf(scheme, secret, body, header);
  if (message) {
    const hint = `Send the header ${scheme.header}, as the scheme ${name} has it, with the secret that the server has.`;
    return errorResponse(context, { code: 'unauthorized', message, hint });
  }

  const text = textOf(body, header);
  const parsed = parseExactJson(text);
  const payload = isObject(parsed) ? parsed : undefined;
  const { reply, ...said } = scheme.read(payload ?? {}, header);
  if (reply) return context.json(reply);
  const notice = keyOfAlerts && alertNoticeIn(payload);
  const firing = notice?.alerts.find(({ isFiring }) => isFiring);
  const event = nameOf(said.event) ?? (notice && (firing ? 'firing' : 'resolved'));
  const names = [event ?? '', ...(name === 'github' ? [`${event}.${nameOf(payload?.action)}`] : [])];
  const isWanted = events
    ? events.some((pattern) => names.some((one) => matchesPattern(pattern, one)))
    : !notice || firing;
  if (!isWanted) return context.json({ status: 'ignored', event });
  if (text.trim() === '')
    return errorResponse(context, {
      code: 'invalid_input',
      message: 'The body is empty.',
      hint: 'Send the input as the body.',
    });

  // A key that is signed comes first, or a request that was overheard could be sent again under another.
  const key =
    name === 'github' ? (header('idempotency-key') ?? said.key) : (said.key ?? header('idempotency-key'));
  const { state, isRepeat } = await take({
    input: inputOf(text, payload, name, event),
    key: notice && firing ? await keyOfAlerts(notice) : nameOf(key),
    alert: firing?.name || undefined,
    event,
  });
  // The secret lets a sender start runs. Reading them takes the token.
  const { run_id, agent, status } = state;
  return context.json({ run_id, agent, status }, isRepeat ? 200 : 202);
}

/** An event that is sent again carries on a run that came to grief, and leaves any other alone. */
export async function redeliver(runs: Runs, state: RunState): Promise<Taken> {
  const { status, error, approvals } = state;
  // One that a person cancelled stays so.
  const hasStopped =
    approvals.length === 0 && (status === 'failed' || status === 'interrupted' || error?.retryable);
  return hasStopped
    ? { state: (await runs.resume(state.run_id)).state, isRepeat: false }
    : { state, isRepeat: true };
}
