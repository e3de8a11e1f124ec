// Empties the outbox for one target. Each target has its own courier, so one that is down holds up no other.
import { messageOf } from '../../core/errors.ts';
import type { Redact } from '../../core/secrets/redactor.ts';
import type { Environment } from '../../core/variables.ts';
import { recordAttempt, takeParcel, type TriggerKey } from '../../history/outbox.ts';
import type { RunLog } from '../../history/run-log.ts';
import { backoffMs, type Pace } from '../pace.ts';
import type { Target } from '../trigger.ts';
import { send } from './send.ts';

const POLL_MS = 500;
const LONGEST_BACKOFF_SECONDS = 3600;
/** About a day. */
const MAX_ATTEMPTS = 36;

export interface CourierParts {
  history: RunLog;
  env: Environment;
  redact: Redact;
  pace: Pace;
  /** Where people reach the server's page. */
  pageUrl: string;
  /** With nothing, the target works again. */
  report: (problem?: string) => void;
}

export async function deliverTo(
  target: Target,
  trigger: TriggerKey,
  { history, env, redact, pace, pageUrl, report }: CourierParts,
): Promise<void> {
  /** Gives whether there was one. */
  async function sendNext(): Promise<boolean> {
    const parcel = await history.use((database) => takeParcel(database, trigger, target.id));
    if (!parcel) return false;
    const failure = await send(target, parcel, env, pageUrl);
    const error = failure && redact(failure.error);
    const isRetried = failure && !failure.isFinal && parcel.attempts < MAX_ATTEMPTS;
    const asked = Math.min(failure?.waitMs ?? 0, LONGEST_BACKOFF_SECONDS * 1000);
    const nextAt = isRetried
      ? Date.now() + Math.max(asked, backoffMs(parcel.attempts, LONGEST_BACKOFF_SECONDS))
      : undefined;
    await history.use((database) => recordAttempt(database, parcel.delivery_id, { error, nextAt }));
    report(
      error && `Delivery to ${target.id} fails: ${error.replace(/\.$/, '')}. See \`muster deliveries\`.`,
    );
    return true;
  }

  for (let wait = 0; await pace.wait(wait);) {
    const hasSent = await sendNext().catch((error: unknown) => report(messageOf(error)));
    wait = hasSent ? 0 : POLL_MS;
  }
}
