// The routes that change agents and tools. Each passes the one gate below.
import type * as z from 'zod/mini';
import { errorResponse, FIXED_AGENTS } from '../errors.ts';
import { mayChange } from '../guard.ts';
import { checked, jsonBody } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import type { Progress, Services, Workshop } from '../services.ts';
import type { ServerSettings } from '../settings.ts';
import * as schemas from './change-schemas.ts';
import type { Route } from './route.ts';
import { responses } from './schemas.ts';
import { doSlowly } from './slow-work.ts';

interface Change<Body> extends Pick<Route, 'id' | 'path' | 'summary'> {
  /** Absent for a GET. */
  body?: z.ZodMiniType<Body>;
  answer: z.ZodMiniType;
  /** It may call a model or a tool, so it counts as a run, and can stream its steps. */
  isSlow?: boolean;
  /** `subject` is the one parameter of the path. */
  work: (workshop: Workshop, given: { subject: string; body: Body; progress: Progress }) => Promise<object>;
}

export function changeRoutes(services: Services, runs: Runs, settings: ServerSettings): Route[] {
  function route<Body>({ body, answer, isSlow, work, ...about }: Change<Body>): Route {
    return {
      ...about,
      method: body ? 'post' : 'get',
      body,
      responses: {
        200: { description: 'The outcome.', json: answer, events: isSlow ? responses.event : undefined },
      },
      async handle(context) {
        if (!services.workshop) return errorResponse(context, FIXED_AGENTS);
        if (!mayChange(settings, context)) {
          const message = 'Behind a proxy or another host name, changes need a token.';
          return errorResponse(context, {
            code: 'forbidden',
            message,
            hint: 'Start the server with MUSTER_TOKEN set.',
          });
        }
        const [subject = ''] = Object.values<string>(context.req.param());
        const given = { subject, body: (body && checked(body, await jsonBody(context))) as Body };
        const workshop = await services.workshop();
        const start = (progress: Progress): Promise<object> => work(workshop, { ...given, progress });
        if (isSlow) return doSlowly(context, services, runs, start);
        return context.json(await start({ reporter: services.reporter, signal: context.req.raw.signal }));
      },
    };
  }

  const { changed, nothing } = schemas;
  return [
    route({
      id: 'getSource',
      path: '/api/agents/{name}/source',
      summary: "An agent's files for editing, and what is wrong with them",
      answer: changed.sources,
      work: (workshop, { subject }) => workshop.sources(subject),
    }),
    route({
      id: 'saveSource',
      path: '/api/agents/{name}/source',
      summary: "Check one of an agent's files, and save it unless it has an error or has changed on disk",
      body: schemas.saveRequest,
      answer: changed.saved,
      work: (workshop, { subject, body }) => workshop.save(subject, body),
    }),
    route({
      id: 'proposeEdit',
      path: '/api/agents/{name}/edit',
      summary: 'Work out the diff for a change that is given in words',
      body: schemas.editRequest,
      answer: changed.proposed,
      isSlow: true,
      work: (workshop, { subject, body, progress }) => workshop.propose(subject, body, progress),
    }),
    route({
      id: 'applyEdit',
      path: '/api/proposals/{id}/apply',
      summary: "Write a proposed change, and run the agent's tests",
      body: nothing,
      answer: changed.tested,
      isSlow: true,
      work: (workshop, { subject, progress }) => workshop.apply(subject, progress),
    }),
    route({
      id: 'testAgent',
      path: '/api/agents/{name}/test',
      summary: "Run an agent's tests, with every tool that writes stubbed",
      body: nothing,
      answer: changed.tested,
      isSlow: true,
      work: (workshop, { subject, progress }) => workshop.test(subject, progress),
    }),
    route({
      id: 'renameAgent',
      path: '/api/agents/{name}/rename',
      summary: "Rename one of the project's agents, also in the agents that use it",
      body: schemas.renameRequest,
      answer: changed.named,
      work: (workshop, { subject, body }) => workshop.rename(subject, body),
    }),
    route({
      id: 'removeAgent',
      path: '/api/agents/{name}/remove',
      summary: 'Set an agent aside, from where it can be restored',
      body: schemas.removeRequest,
      answer: changed.removed,
      work: (workshop, { subject, body }) => workshop.remove(subject, body),
    }),
    route({
      id: 'listRemoved',
      path: '/api/removed',
      summary: 'List the agents that were removed, newest first',
      answer: changed.allRemoved,
      work: (workshop) => workshop.removed(),
    }),
    route({
      id: 'restoreAgent',
      path: '/api/removed/{id}/restore',
      summary: 'Bring back a removed agent',
      body: schemas.restoreRequest,
      answer: changed.removed,
      work: (workshop, { subject, body }) => workshop.restore(subject, body),
    }),
    route({
      id: 'rollBackAgent',
      path: '/api/agents/{name}/rollback',
      summary: 'Put an installed agent back as it was before its last update',
      body: nothing,
      answer: changed.named,
      work: (workshop, { subject }) => workshop.rollBack(subject),
    }),
    route({
      id: 'logIn',
      path: '/api/agents/{name}/login',
      summary: "Log in to an agent's MCP servers. Each step of the stream is an address to open.",
      body: schemas.loginRequest,
      answer: changed.loggedIn,
      isSlow: true,
      work: (workshop, { subject, body, progress }) => workshop.logIn(subject, body, progress),
    }),
    route({
      id: 'correctRoute',
      path: '/api/runs/{id}/correct',
      summary: "Teach a router where a run's message should have gone",
      body: schemas.correctionRequest,
      answer: changed.corrected,
      isSlow: true,
      work: (workshop, { subject, body, progress }) => workshop.correct(subject, body, progress),
    }),
    route({
      id: 'listTools',
      path: '/api/tools',
      summary: 'List the tools that need review, and those that agents use',
      answer: changed.tools,
      work: (workshop) => workshop.tools(),
    }),
    route({
      id: 'addTools',
      path: '/api/tools',
      summary: 'Add the tools of an OpenAPI document or an MCP server',
      body: schemas.addToolsRequest,
      answer: changed.addedTools,
      isSlow: true,
      work: (workshop, { body, progress }) => workshop.addTools(body, progress),
    }),
    route({
      id: 'reviewTool',
      path: '/api/tools/{name}/review',
      summary: 'Bind a tool, try it, approve it, or all three',
      body: schemas.reviewRequest,
      answer: changed.reviewed,
      isSlow: true,
      work: (workshop, { subject, body, progress }) => workshop.review(subject, body, progress),
    }),
    route({
      id: 'addRegistry',
      path: '/api/registries',
      summary: 'Add a registry',
      body: schemas.registryRequest,
      answer: changed.named,
      work: (workshop, { body }) => workshop.addRegistry(body),
    }),
  ];
}
