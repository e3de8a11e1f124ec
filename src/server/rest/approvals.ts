import type { Attention } from '../api-types.ts';
import { errorResponse } from '../errors.ts';
import type { Context } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import type { Services } from '../services.ts';
import { found, pathParameter, taking, wholeNumber, type Route } from './route.ts';
import { decision, responses } from './schemas.ts';

function notOpen(context: Context): Response {
  const hint = 'GET /api/approvals lists those that are.';
  return errorResponse(context, { code: 'not_found', message: 'No such approval is open.', hint });
}

export function approvalRoutes(
  services: Services,
  runs: Runs,
  troubles: () => Promise<Omit<Attention, 'approvals'>>,
): Route[] {
  return [
    {
      id: 'listApprovals',
      method: 'get',
      path: '/api/approvals',
      summary: 'List the calls that wait for a person, oldest first',
      parameters: [{ name: 'limit', in: 'query', description: 'Absent means all.' }],
      responses: { 200: { description: 'Each with the run that it is in.', json: responses.approvals } },
      handle: async (context) =>
        context.json(await runs.waiting(wholeNumber('limit', context.req.query('limit')))),
    },
    {
      id: 'explainApproval',
      method: 'get',
      path: '/api/runs/{id}/approvals/{approval_id}',
      summary: 'Say what a call that waits would do',
      responses: { 200: { description: 'In words, and for a file as a diff.', json: responses.explained } },
      async handle(context) {
        const run = found(await runs.stateOf(pathParameter(context, 'id')));
        const call = run.approvals.find(
          ({ approval_id }) => approval_id === pathParameter(context, 'approval_id'),
        );
        if (call?.kind !== 'tool') return notOpen(context);
        return context.json(await services.explain(run, { ...call, arguments: call.args }));
      },
    },
    {
      id: 'approve',
      method: 'post',
      path: '/api/runs/{id}/approvals/{approval_id}',
      summary: 'Approve or decline a call that waits, and carry its run on',
      responses: { 200: { description: 'The run, with its result once it has ended.', json: responses.run } },
      ...taking(decision, async (context, answer) => {
        const id = pathParameter(context, 'id');
        const wasOpen = await runs.answer(id, pathParameter(context, 'approval_id'), answer);
        return wasOpen ? context.json(found(await runs.stateOf(id))) : notOpen(context);
      }),
    },
    {
      id: 'getAttention',
      method: 'get',
      path: '/api/attention',
      summary: 'Count the calls that wait, and the triggers and deliveries that fail',
      responses: { 200: { description: 'The counts.', json: responses.attention } },
      handle: async (context) =>
        context.json({ approvals: await runs.countWaiting(), ...(await troubles()) }),
    },
  ];
}
