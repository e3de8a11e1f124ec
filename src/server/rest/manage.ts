import { SILENT_REPORTER, type Reporter } from '../../core/workspace.ts';
import type { GenerateEvent, GenerateRequest } from '../api-types.ts';
import { errorResponse, publicFailure } from '../errors.ts';
import { callerSignal, type Context } from '../request.ts';
import { EventLog } from '../runs/event-log.ts';
import type { Runs } from '../runs/runs.ts';
import type { Management, Services } from '../services.ts';
import { sendEvents } from '../sse.ts';
import { taking, type Route } from './route.ts';
import { generateRequest, installRequest, responses, updateRequest } from './schemas.ts';

function reporterTo(emit: (event: GenerateEvent) => void, { redact }: Services): Reporter {
  let shown = '';
  return {
    note: (message) => emit({ type: 'step', message: redact(message) }),
    warn: (message) => emit({ type: 'warning', message: redact(message) }),
    progress(label, done, total) {
      const percent = total > 0 ? Math.floor((100 * done) / total) : 100;
      if (shown !== `${label} ${percent}`) emit({ type: 'progress', label, percent });
      shown = `${label} ${percent}`;
    },
  };
}

/** The routes that change which agents there are. */
export function managementRoutes(services: Services, runs: Runs): Route[] {
  function ifOn<Body>(
    handle: (context: Context, management: Management, body: Body) => Promise<Response>,
  ): (context: Context, body: Body) => Response | Promise<Response> {
    return (context, body) =>
      services.management
        ? handle(context, services.management, body)
        : errorResponse(context, {
            code: 'forbidden',
            message: 'This server serves only the agents that it was started with.',
            hint: 'To search, install and generate, start it with no agent named.',
          });
  }

  async function generate(
    context: Context,
    management: Management,
    body: GenerateRequest,
  ): Promise<Response> {
    const work = (reporter: Reporter): ReturnType<Management['generate']> =>
      runs.inTurn(callerSignal(context), (signal) => management.generate(body, reporter, signal));
    if (!context.req.header('accept')?.includes('text/event-stream'))
      return context.json(await work(SILENT_REPORTER));

    const log = new EventLog();
    const emit = (event: GenerateEvent): void => log.add(event);
    void work(reporterTo(emit, services))
      .then((result) => emit({ type: 'result', result }))
      .catch((error: unknown) => emit({ type: 'error', error: publicFailure(error, services.redact) }))
      .finally(() => log.end());
    return sendEvents(context, (signal) => log.follow(0, signal));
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
      ...taking(generateRequest, ifOn(generate)),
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
