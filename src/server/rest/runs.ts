import { MusterError } from '../../core/errors.ts';
import type { RunState, StreamEvent, Timeline } from '../api-types.ts';
import { errorResponse } from '../errors.ts';
import { callerSignal, type Context } from '../request.ts';
import { idAfter } from '../runs/event-ids.ts';
import type { Runs } from '../runs/runs.ts';
import type { Services } from '../services.ts';
import { sendEvents, type ServerEvent } from '../sse.ts';
import { pathParameter, taking, type Route } from './route.ts';
import { decision, responses, startRequest } from './schemas.ts';

const MAX_LISTED = 200;

function wholeNumber(name: string, text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new MusterError('invalid_input', `${name} is not a whole number.`, { hint: 'See /openapi.json.' });
}

function found<T>(run: T | undefined): T {
  if (run) return run;
  throw new MusterError('run_not_found', 'There is no such run.', { hint: 'GET /api/runs lists them.' });
}

function storedEvents({ events, result }: Timeline): Required<ServerEvent>[] {
  const all: StreamEvent[] = events.map(({ event }) => event);
  if (result) all.push({ type: 'run_finished', result });
  let id = 0;
  return all.map((event) => ({ id: (id = idAfter(id, event)), data: JSON.stringify(event) }));
}

export function runRoutes({ history }: Services, runs: Runs): Route[] {
  const idOf = (context: Context): string => pathParameter(context, 'id');
  const stored = async (context: Context): Promise<Timeline> => found(await history.timeline(idOf(context)));
  const stateOf = async (context: Context): Promise<RunState> => found(await runs.stateOf(idOf(context)));

  async function follow(context: Context): Promise<Response> {
    const given = context.req.header('last-event-id') ?? context.req.query('after');
    const after = wholeNumber('The last event id', given) ?? 0;
    const log = runs.find(idOf(context))?.log;
    // 204 is what tells an EventSource not to connect again.
    if (log?.hasNothingAfter(after)) return context.body(null, 204);
    if (log) return sendEvents(context, (signal) => log.follow(after, signal));
    const events = storedEvents(await stored(context)).filter(({ id }) => id > after);
    return events.length > 0 ? sendEvents(context, () => events) : context.body(null, 204);
  }

  const state = { 200: { description: 'The run, with its result once it has ended.', json: responses.run } };
  return [
    {
      id: 'startRun',
      method: 'post',
      path: '/api/runs',
      summary: 'Start a run',
      responses: {
        200: { description: 'With `wait`: the result, which may be a failure.', json: responses.run },
        202: { description: 'It is under way, or in the queue.', json: responses.run },
      },
      ...taking(startRequest, async (context, { wait, ...request }) => {
        const run = await runs.start(request, wait ? { signal: callerSignal(context) } : { canAsk: true });
        if (wait) return context.json(await run.finished);
        return context.json(run.state, 202, { Location: `/api/runs/${run.id}` });
      }),
    },
    {
      id: 'listRuns',
      method: 'get',
      path: '/api/runs',
      summary: 'List the history of runs, newest first',
      parameters: [
        { name: 'agent', in: 'query', description: 'Only the runs of this agent.' },
        { name: 'limit', in: 'query', description: `Default 20, at most ${MAX_LISTED}.` },
        { name: 'before', in: 'query', description: 'The last id of the page before.' },
      ],
      responses: { 200: { description: 'One page.', json: responses.runs } },
      async handle(context) {
        const { agent, limit, before } = context.req.query();
        const size = wholeNumber('limit', limit);
        const page = { agent: agent || undefined, before: before || undefined };
        return context.json(await history.list({ ...page, limit: size && Math.min(size, MAX_LISTED) }));
      },
    },
    {
      id: 'getRun',
      method: 'get',
      path: '/api/runs/{id}',
      summary: "A run's status, open approvals and result",
      responses: state,
      handle: async (context) => context.json(await stateOf(context)),
    },
    {
      id: 'followRun',
      method: 'get',
      path: '/api/runs/{id}/events',
      summary: 'Follow a run by server-sent events',
      parameters: [
        { name: 'Last-Event-ID', in: 'header', description: 'Resume after this event.' },
        { name: 'after', in: 'query', description: 'The same, for a client that cannot set a header.' },
      ],
      responses: {
        200: { description: 'The events, up to `run_finished`.', events: responses.event },
        204: { description: 'No event is left.' },
      },
      handle: follow,
    },
    {
      id: 'getTimeline',
      method: 'get',
      path: '/api/runs/{id}/timeline',
      summary: "A run's input and events, from the history",
      responses: { 200: { description: 'Each event has its time.', json: responses.timeline } },
      handle: async (context) => context.json(await stored(context)),
    },
    {
      id: 'approve',
      method: 'post',
      path: '/api/runs/{id}/approvals/{approval_id}',
      summary: 'Approve or decline what an `approval_requested` event asks',
      responses: state,
      ...taking(decision, async (context, { approve }) => {
        const run = runs.find(idOf(context));
        if (run?.approvals.decide(pathParameter(context, 'approval_id'), approve))
          return context.json(run.state);
        const hint = 'GET /api/runs/{id} lists those that are.';
        return errorResponse(context, { code: 'not_found', message: 'No such approval is open.', hint });
      }),
    },
    {
      id: 'cancelRun',
      method: 'post',
      path: '/api/runs/{id}/cancel',
      summary: 'Cancel a run. One that has ended stays as it is.',
      responses: state,
      async handle(context) {
        const run = runs.find(idOf(context));
        run?.cancel();
        await run?.finished;
        return context.json(await stateOf(context));
      },
    },
  ];
}
