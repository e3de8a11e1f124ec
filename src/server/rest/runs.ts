import { followRun, hasEnded, storedEvents } from '../runs/follow.ts';
import type { RunResult } from '../../core/events.ts';
import { LISTED_STATUSES } from '../../history/records.ts';
import type { RunState, Timeline } from '../api-types.ts';
import { callerSignal, checked, type Context } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import type { Services } from '../services.ts';
import { sendEvents, type ServerEvent } from '../sse.ts';
import { found, pathParameter, taking, wholeNumber, type Route } from './route.ts';
import { listQuery, reportQuery, responses, startRequest } from './schemas.ts';

const MAX_LISTED = 200;

/** With the history off, a run that has ended is known only from memory. */
function resultIn(state: RunState): RunResult | undefined {
  return hasEnded(state) ? (state as RunResult) : undefined;
}

async function* withTimes(events: AsyncIterable<ServerEvent>): AsyncGenerator<ServerEvent> {
  for await (const event of events)
    yield { ...event, data: `{"at":${event.at ?? null},${event.data.slice(1)}` };
}

export function runRoutes({ history }: Services, runs: Runs): Route[] {
  const idOf = (context: Context): string => pathParameter(context, 'id');
  const stored = async (context: Context): Promise<Timeline> => ({
    ...found(await history.timeline(idOf(context))),
    served_as: await history.servedAs(idOf(context)),
  });
  const stateOf = async (context: Context): Promise<RunState> => found(await runs.stateOf(idOf(context)));

  async function follow(context: Context): Promise<Response> {
    const given = context.req.header('last-event-id') ?? context.req.query('after');
    const after = wholeNumber('The last event id', given) ?? 0;
    const id = idOf(context);
    const log = (await runs.findCurrent(id))?.log;
    const isOver = log
      ? log.hasNothingAfter(after)
      : hasEnded(await stateOf(context)) && (await storedEvents(history, id, after)).length === 0;
    // 204 is what tells an EventSource not to connect again.
    if (isOver) return context.body(null, 204);
    const shown = context.req.query('times') ? withTimes : <T>(events: T): T => events;
    return sendEvents(context, (signal) => shown(followRun(runs, history, id, after, signal)));
  }

  async function report(context: Context): Promise<Response> {
    const { format } = checked(reportQuery, context.req.query());
    const { REPORT_FORMATS, reportOf } = await import('../../report/formats.ts');
    const live = runs.find(idOf(context))?.state;
    const { input, result } = (await history.timeline(idOf(context))) ?? { result: resultIn(found(live)) };
    return context.body(reportOf(format, input?.text ?? '', result), 200, {
      'Content-Type': `${REPORT_FORMATS[format].mediaType}; charset=utf-8`,
      'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
      'X-Content-Type-Options': 'nosniff',
    });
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
        { name: 'status', in: 'query', description: `One of ${LISTED_STATUSES.join(', ')}.` },
        {
          name: 'q',
          in: 'query',
          description: 'Words in the id, or in the start of the input or the answer.',
        },
        { name: 'limit', in: 'query', description: `Default 20, at most ${MAX_LISTED}.` },
        { name: 'before', in: 'query', description: 'The last id of the page before.' },
      ],
      responses: { 200: { description: 'One page.', json: responses.runs } },
      async handle(context) {
        const given = Object.entries(context.req.query()).filter(([, value]) => value !== '');
        const { limit, q: search, ...filter } = checked(listQuery, Object.fromEntries(given));
        const size = wholeNumber('limit', limit);
        return context.json(
          await history.list({ ...filter, search, limit: size && Math.min(size, MAX_LISTED) }),
        );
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
        {
          name: 'times',
          in: 'query',
          description: 'With 1, each event has `at`, in milliseconds since 1970.',
        },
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
      id: 'getReport',
      method: 'get',
      path: '/api/runs/{id}/report',
      summary: "A run's report: a panel's findings, or any other's input and answer",
      parameters: [
        { name: 'format', in: 'query', description: '`html`, the default, `md`, or for a panel `sarif`.' },
      ],
      responses: { 200: { description: 'The report.' } },
      handle: report,
    },
    {
      id: 'resumeRun',
      method: 'post',
      path: '/api/runs/{id}/resume',
      summary:
        'Go on with a run that failed, was cancelled or was interrupted. Finished calls are not repeated.',
      responses: { ...state, 202: { description: 'It goes on.', json: responses.run } },
      async handle(context) {
        const before = await stateOf(context);
        if (before.status === 'completed' || before.status === 'queued') return context.json(before);
        return context.json((await runs.resume(idOf(context))).state, 202);
      },
    },
    {
      id: 'cancelRun',
      method: 'post',
      path: '/api/runs/{id}/cancel',
      summary: 'Cancel a run, whichever process has it. One that has ended stays as it is.',
      responses: state,
      async handle(context) {
        await runs.cancel(idOf(context));
        return context.json(await stateOf(context));
      },
    },
  ];
}
