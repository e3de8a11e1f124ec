import type { Health, ServerInfo } from '../api-types.ts';
import { mayChange } from '../guard.ts';
import type { Context } from '../request.ts';
import type { Services } from '../services.ts';
import type { ServerSettings } from '../settings.ts';
import { pathParameter, type Route } from './route.ts';
import { responses } from './schemas.ts';

export function agentRoutes(
  services: Services,
  settings: ServerSettings,
  triggers?: { failing(): string[] },
): Route[] {
  const { bodyBytes, concurrency, queue } = settings.limits;
  const infoFor = (context: Context): ServerInfo => ({
    ...services.info,
    can_manage: services.management !== undefined,
    can_change: services.workshop !== undefined && mayChange(settings, context),
    has_triggers: triggers !== undefined,
    limits: { body_bytes: bodyBytes, concurrency, queue },
  });
  return [
    {
      id: 'health',
      method: 'get',
      path: '/health',
      summary: 'Whether the server takes work',
      open: true,
      responses: {
        200: { description: 'It does. Any trigger that fails is named.', json: responses.health },
      },
      handle(context) {
        const failing = triggers?.failing() ?? [];
        const health: Health =
          failing.length > 0 ? { status: 'degraded', failing_triggers: failing } : { status: 'ok' };
        return context.json(health);
      },
    },
    {
      id: 'getInfo',
      method: 'get',
      path: '/api/info',
      summary: 'The version, the limits, and what is turned on',
      responses: { 200: { description: 'The server.', json: responses.info } },
      handle: (context) => context.json(infoFor(context)),
    },
    {
      id: 'listAgents',
      method: 'get',
      path: '/api/agents',
      summary: 'List the agents',
      responses: { 200: { description: 'A broken one has a `problem`.', json: responses.agents } },
      handle: async (context) => context.json(await services.agents()),
    },
    {
      id: 'getAgent',
      method: 'get',
      path: '/api/agents/{name}',
      summary: "One agent's tree and files",
      responses: { 200: { description: 'The agent.', json: responses.agent } },
      handle: async (context) => context.json(await services.describe(pathParameter(context, 'name'))),
    },
  ];
}
