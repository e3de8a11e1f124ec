import { errorResponse, FIXED_AGENTS } from '../errors.ts';
import { callerSignal, type Context } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import type { Management, Services } from '../services.ts';
import { taking, type Route } from './route.ts';
import { generateRequest, installRequest, responses, updateRequest } from './schemas.ts';
import { doSlowly } from './slow-work.ts';

/** The routes that change which agents there are. */
export function managementRoutes(services: Services, runs: Runs): Route[] {
  function ifOn<Body>(
    handle: (context: Context, management: Management, body: Body) => Promise<Response>,
  ): (context: Context, body: Body) => Response | Promise<Response> {
    return (context, body) =>
      services.management ? handle(context, services.management, body) : errorResponse(context, FIXED_AGENTS);
  }

  const search = ifOn<void>(async (context, management) =>
    context.json(await management.search(context.req.query('q') ?? '', callerSignal(context))),
  );
  return [
    {
      id: 'generateAgent',
      method: 'post',
      path: '/api/generate',
      summary: 'Generate an agent from a request, or ask what is unclear',
      responses: {
        200: {
          description: 'The outcome. With `Accept: text/event-stream`, the steps first.',
          json: responses.generated,
          events: responses.event,
        },
      },
      ...taking(
        generateRequest,
        ifOn((context, management, body) =>
          doSlowly(context, services, runs, (progress) => management.generate(body, progress)),
        ),
      ),
    },
    {
      id: 'searchRegistries',
      method: 'get',
      path: '/api/search',
      summary: 'Search the registries',
      parameters: [{ name: 'q', in: 'query', description: 'Words. Absent means every agent.' }],
      responses: { 200: { description: 'The best matches.', json: responses.search } },
      handle: (context) => search(context),
    },
    {
      id: 'installAgent',
      method: 'post',
      path: '/api/install',
      summary: 'Install an agent from a registry',
      responses: { 200: { description: 'It is installed.', json: responses.installed } },
      ...taking(
        installRequest,
        ifOn(async (context, management, body) => context.json(await management.install(body))),
      ),
    },
    {
      id: 'updateAgents',
      method: 'post',
      path: '/api/update',
      summary: 'Update installed agents, or show the diff',
      responses: { 200: { description: 'What became of each.', json: responses.updated } },
      ...taking(
        updateRequest,
        ifOn(async (context, management, body) => context.json(await management.update(body))),
      ),
    },
  ];
}
