import { Hono, type MiddlewareHandler } from 'hono';
import { errorResponse, publicFailure } from './errors.ts';
import { checkHostAndOrigin, requireToken } from './guard.ts';
import { addOpenAi } from './openai/routes.ts';
import { addPage } from './page.ts';
import type { Handler, HttpApp } from './request.ts';
import { agentRoutes } from './rest/agents.ts';
import { approvalRoutes } from './rest/approvals.ts';
import { changeRoutes } from './rest/changes.ts';
import { managementRoutes } from './rest/manage.ts';
import { openApiDocument } from './rest/openapi.ts';
import type { Route } from './rest/route.ts';
import { runRoutes } from './rest/runs.ts';
import { webhookRoute } from './rest/webhook.ts';
import type { Runs } from './runs/runs.ts';
import type { Services } from './services.ts';
import type { ServerSettings } from './settings.ts';

const AGENT_CARD = '.well-known/agent-card.json';

export interface ServedTriggers {
  routes: Route[];
  /** Their names. */
  failing(): string[];
  failedDeliveries(): Promise<number>;
}

/** For a protocol whose SDK is loaded when its first request comes. */
function onFirstUse(load: () => Promise<Handler>): Handler {
  let handler: Promise<Handler> | undefined;
  return async (context) => (await (handler ??= load()))(context);
}

/** The runs that are under way can still be followed, approved and cancelled. */
function refuseWhileStopping(runs: Runs): MiddlewareHandler {
  return async (context, next) =>
    runs.isStopping && !context.req.path.startsWith('/api/runs/')
      ? errorResponse(context, {
          code: 'shutting_down',
          message: 'The server is stopping.',
          hint: 'Try again.',
        })
      : next();
}

function addRoutes(app: HttpApp, routes: Route[]): void {
  for (const route of routes) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ':$1'), (context) => route.handle(context));
  }
}

/** The order matters: whatever is added after the token's check needs the token. */
export function createHttpApp(
  services: Services,
  runs: Runs,
  settings: ServerSettings,
  triggers?: ServedTriggers,
): HttpApp {
  const { token, limits } = settings;
  const routes = [
    ...agentRoutes(services, settings, triggers),
    ...runRoutes(services, runs),
    ...approvalRoutes(services, runs, async () => ({
      failing_triggers: triggers?.failing().length ?? 0,
      failed_deliveries: (await triggers?.failedDeliveries()) ?? 0,
    })),
    ...managementRoutes(services, runs),
    ...changeRoutes(services, runs, settings),
    webhookRoute(services, runs, settings.webhookSecret),
    ...(triggers?.routes ?? []),
  ];
  const app: HttpApp = new Hono();
  app.use(checkHostAndOrigin(settings), refuseWhileStopping(runs));

  app.get('/openapi.json', (context) =>
    context.json(openApiDocument(routes, services.info.version, token !== undefined)),
  );
  addRoutes(
    app,
    routes.filter(({ open }) => open),
  );
  addPage(app);

  if (token !== undefined) app.use(requireToken(token));
  addRoutes(
    app,
    routes.filter(({ open }) => !open),
  );
  addOpenAi(app, services, runs);
  app.all(
    '/mcp',
    onFirstUse(async () => (await import('./mcp/http.ts')).mcpOverHttp(services, runs, limits.bodyBytes)),
  );
  const a2a = onFirstUse(async () =>
    (await import('./a2a/http.ts')).a2aOverHttp(services, runs, token !== undefined),
  );
  app.on('GET', [`/${AGENT_CARD}`, `/a2a/${AGENT_CARD}`, `/a2a/:agent/${AGENT_CARD}`], a2a);
  app.on('POST', ['/a2a', '/a2a/', '/a2a/:agent', '/a2a/:agent/'], a2a);

  app.notFound((context) =>
    errorResponse(context, {
      code: 'not_found',
      message: 'There is no such route.',
      hint: 'See /openapi.json.',
    }),
  );
  app.onError((thrown, context) => {
    const error = publicFailure(thrown, services.redact);
    if (error.code === 'internal') services.reporter.warn(`A request failed: ${error.message}`);
    return errorResponse(context, error);
  });
  return app;
}
