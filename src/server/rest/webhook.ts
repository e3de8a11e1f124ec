import { createHmac } from 'node:crypto';
import * as z from 'zod/mini';
import { sha256 } from '../../system/digest.ts';
import type { RunState } from '../api-types.ts';
import { errorResponse } from '../errors.ts';
import { isSameSecret } from '../guard.ts';
import { rawBody, type Context } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import { pathParameter, type Route } from './route.ts';
import { responses } from './schemas.ts';

const SIGNATURE_HEADER = 'X-Hub-Signature-256';

interface Delivery {
  state: RunState;
  isRepeat: boolean;
}

/** The key names the run, so the history tells a repeat even after a restart. */
function runIdFor(agent: string, key: string): string {
  return `hook-${sha256(`${agent}\n${key}`).slice(0, 24)}`;
}

export function webhookRoute(runs: Runs, secret: string | undefined): Route {
  /** Deliveries whose run is not yet known to `runs`. */
  const arriving = new Map<string, Promise<Delivery>>();

  async function deliver(agent: string, input: string, id: string | undefined): Promise<Delivery> {
    const earlier = id && (await runs.stateOf(id));
    if (earlier) return { state: earlier, isRepeat: true };
    return { state: (await runs.start({ id, agent, input })).state, isRepeat: false };
  }

  async function deliverOnce(agent: string, input: string, key: string): Promise<Delivery> {
    const id = runIdFor(agent, key);
    const earlier = arriving.get(id);
    if (earlier) return { ...(await earlier), isRepeat: true };
    const delivery = deliver(agent, input, id).finally(() => arriving.delete(id));
    arriving.set(id, delivery);
    return delivery;
  }

  async function handle(context: Context): Promise<Response> {
    if (!secret) {
      const hint = 'Start the server with MUSTER_WEBHOOK_SECRET set.';
      return errorResponse(context, { code: 'forbidden', message: 'Webhooks are off.', hint });
    }
    const body = await rawBody(context);
    const expected = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
    if (!isSameSecret(context.req.header(SIGNATURE_HEADER)?.toLowerCase() ?? '', expected)) {
      return errorResponse(context, {
        code: 'unauthorized',
        message: 'The signature is missing or wrong.',
        hint: `Send ${SIGNATURE_HEADER}: sha256=<the HMAC-SHA256 of the body, in hex>.`,
      });
    }
    const [agent, input] = [pathParameter(context, 'agent'), body.toString()];
    const key = context.req.header('idempotency-key') ?? context.req.header('x-github-delivery');
    const { state, isRepeat } = await (key
      ? deliverOnce(agent, input, key)
      : deliver(agent, input, undefined));
    // The secret lets a sender start runs. Reading them takes the token.
    const { run_id, status } = state;
    return context.json({ run_id, agent: state.agent, status }, isRepeat ? 200 : 202);
  }

  return {
    id: 'webhook',
    method: 'post',
    path: '/webhooks/{agent}',
    summary:
      'Start a run on the body of a signed webhook. The secret is MUSTER_WEBHOOK_SECRET on the server.',
    open: true,
    parameters: [
      {
        name: SIGNATURE_HEADER,
        in: 'header',
        required: true,
        description: '`sha256=`, then the HMAC-SHA256 of the raw body in hex.',
      },
      { name: 'Idempotency-Key', in: 'header', description: 'One key starts one run of an agent.' },
    ],
    body: z.unknown(),
    responses: {
      200: { description: 'The run that this key started earlier.', json: responses.run },
      202: { description: 'It is under way, or in the queue.', json: responses.run },
    },
    handle,
  };
}
