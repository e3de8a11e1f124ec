import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { listDeliveries, sendAgain } from '../history/outbox.ts';
import type { RunLog } from '../history/run-log.ts';
import type { TriggerState } from '../server/api-types.ts';
import { errorResponse } from '../server/errors.ts';
import type { Context } from '../server/request.ts';
import { pathParameter, type Route } from '../server/rest/route.ts';
import { responses } from '../server/rest/schemas.ts';
import type { Runs } from '../server/runs/runs.ts';
import { receive, redeliver } from '../server/webhooks/receive.ts';
import { episodeKeys } from './sources/alerts.ts';
import type { Intake, Trigger } from './trigger.ts';

export interface RunningTrigger {
  trigger: Trigger;
  intake: Intake;
  state(): TriggerState;
}

export function triggerRoutes(file: string, running: RunningTrigger[], runs: Runs, history: RunLog): Route[] {
  const alertKeys = new Map(running.map(({ intake }) => [intake, episodeKeys(intake)]));

  async function takeWebhook(context: Context): Promise<Response> {
    const { trigger, intake } =
      running.find((one) => one.trigger.name === pathParameter(context, 'name')) ?? {};
    if (!intake || trigger?.source.kind !== 'webhook') {
      const hint = 'Use the name of a trigger that has `webhook`.';
      return errorResponse(context, { code: 'not_found', message: 'There is no such trigger.', hint });
    }
    const webhook = { ...trigger.source, keyOfAlerts: alertKeys.get(intake) };
    return receive(context, webhook, async ({ input, key, event, alert }) => {
      const { runId, isNew } = await intake.take({
        key: key ?? randomUUID(),
        input,
        origin: { event, event_id: key, alert },
      });
      const earlier = isNew ? undefined : await runs.stateOf(runId);
      if (earlier) return redeliver(runs, earlier);
      // One that is known and has no run was pruned after it had ended.
      return {
        state: { run_id: runId, agent: trigger.agent, status: isNew ? 'queued' : 'completed' },
        isRepeat: !isNew,
      };
    });
  }

  return [
    {
      id: 'trigger',
      method: 'post',
      path: '/triggers/{name}',
      summary: "Start a run on the body of a webhook, signed as the trigger's scheme has it",
      open: true,
      parameters: [{ name: 'Idempotency-Key', in: 'header', description: 'One key starts one run.' }],
      body: z.unknown(),
      responses: {
        200: { description: 'A handshake, an event that is not wanted, or one that already has its run.' },
        202: { description: 'It is stored, and its run starts.', json: responses.run },
      },
      handle: takeWebhook,
    },
    {
      id: 'listTriggers',
      method: 'get',
      path: '/api/triggers',
      summary: 'List the triggers, with what is wrong with each',
      responses: { 200: { description: 'In the order of the file.', json: responses.triggers } },
      handle: (context) => context.json(running.map((one) => one.state())),
    },
    {
      id: 'listDeliveries',
      method: 'get',
      path: '/api/deliveries',
      summary: 'List the results that have not been delivered',
      responses: { 200: { description: 'Oldest first.', json: responses.deliveries } },
      handle: async (context) =>
        context.json(await history.use((database) => listDeliveries(database, { file }))),
    },
    {
      id: 'retryDelivery',
      method: 'post',
      path: '/api/deliveries/{id}/retry',
      summary: 'Send a result again',
      responses: { 202: { description: 'It is on its way.' } },
      async handle(context) {
        const id = pathParameter(context, 'id');
        if (await history.use((database) => sendAgain(database, [id], file)))
          return context.json({ delivery_id: id, status: 'pending' }, 202);
        return errorResponse(context, {
          code: 'not_found',
          message: 'There is no such delivery.',
          hint: 'GET /api/deliveries lists them.',
        });
      },
    },
  ];
}
