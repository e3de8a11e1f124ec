import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { RunResult } from '../../core/events.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Environment } from '../../core/variables.ts';
import type { Parcel } from '../../history/outbox.ts';
import { askedWait } from '../../models/remote/retry-after.ts';
import { standardSignature } from '../../server/webhooks/schemes.ts';
import { makeFolder } from '../../system/files.ts';
import { httpRequest, readBody } from '../../system/http.ts';
import type { Target } from '../trigger.ts';
import { slackMessage } from './slack.ts';

const TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 64 * 1024;
/** The request is sound, and the receiver is not ready for it. */
const COME_BACK_LATER = new Set([408, 409, 425, 429]);

export interface Failure {
  error: string;
  isFinal?: boolean;
  waitMs?: number;
}

async function post(
  url: string,
  headers: Record<string, string>,
  body: string,
  env: Environment,
): Promise<Failure | undefined> {
  const { origin, pathname, search } = new URL(url);
  // The path of an address is often its secret, and a receiver may repeat it.
  const withoutPath = (text: string): string =>
    [search, pathname].reduce((rest, part) => (part.length > 1 ? rest.replaceAll(part, '') : rest), text);
  try {
    const response = await httpRequest(url, {
      env,
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'muster', ...headers },
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const status = response.statusCode ?? 0;
    const reply = String(await readBody(response, MAX_REPLY_BYTES).catch(() => ''));
    if (status >= 200 && status < 300) return undefined;
    return {
      error: `${origin} answered ${status}${reply.trim() && `: ${clip(oneLine(withoutPath(reply)), 200)}`}`,
      isFinal: status < 500 && !COME_BACK_LATER.has(status),
      waitMs: askedWait(response.headers, '', Date.now()),
    };
  } catch (error) {
    return { error: withoutPath(messageOf(error)) };
  }
}

/** An earlier attempt may have been killed after it wrote the line, or in the middle of it. */
async function append(path: string, { delivery_id, body, attempts }: Parcel): Promise<void> {
  const line = JSON.stringify({ ...(JSON.parse(body) as RunResult), delivery_id });
  makeFolder(dirname(path));
  const file = await open(path, 'a+');
  try {
    if (attempts > 1) {
      for await (const written of file.readLines({ start: 0, autoClose: false }))
        if (written === line) return;
    }
    const { size } = await file.stat();
    const { buffer: last } = await file.read(Buffer.from('\n'), 0, 1, Math.max(0, size - 1));
    await file.appendFile(`${String(last) === '\n' ? '' : '\n'}${line}\n`);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** One attempt. It gives nothing when the parcel has arrived. */
export function send(
  target: Target,
  parcel: Parcel,
  env: Environment,
  pageUrl: string,
): Promise<Failure | undefined> {
  const { delivery_id: id, body } = parcel;
  if (target.kind === 'slack')
    return post(target.url, {}, slackMessage(JSON.parse(body) as RunResult, pageUrl), env);
  if (target.kind === 'file') {
    return append(target.path, parcel).then(
      () => undefined,
      (error: unknown) => ({ error: messageOf(error) }),
    );
  }
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    ...target.headers,
    'idempotency-key': id,
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    ...(target.secret && { 'webhook-signature': standardSignature(target.secret, id, timestamp, body) }),
  };
  return post(target.url, headers, body, env);
}
