// Each agent is at /a2a/<name>. At /a2a is the first of them, or the one that a message's metadata names.
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import { MusterError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import type { AgentSummary } from '../api-types.ts';
import { callerSignal, rawBody, type Context, type Handler } from '../request.ts';
import type { Runs } from '../runs/runs.ts';
import { soundAgents, type Services } from '../services.ts';
import { sendEvents, type ServerEvent } from '../sse.ts';
import { cardOf } from './card.ts';
import { Contexts } from './contexts.ts';
import { blockingByDefault, faultOf } from './envelope.ts';
import { createHandler } from './handler.ts';

/** The user's own agents come before the bundled ones. */
function firstOf(agents: AgentSummary[]): AgentSummary {
  const first =
    agents.find(({ source }) => source !== 'bundled') ??
    agents.find(({ name }) => name === 'default-agent') ??
    agents[0];
  if (first) return first;
  throw new MusterError('agent_not_found', 'No agent can run here.', { hint: 'GET /api/agents says why.' });
}

async function* serverEvents(first: unknown, rest: AsyncIterable<unknown>): AsyncGenerator<ServerEvent> {
  yield { data: JSON.stringify(first) };
  for await (const response of rest) yield { data: JSON.stringify(response) };
}

export function a2aOverHttp(services: Services, runs: Runs, needsToken: boolean): Handler {
  const contexts = new Contexts();

  async function card(context: Context): Promise<Response> {
    const name = context.req.param('agent');
    const agents = name === undefined ? await soundAgents(services) : [await services.describe(name)];
    const scheme = context.req.header('x-forwarded-proto') === 'https' ? 'https' : 'http';
    const url = `${scheme}://${context.req.header('host')}/a2a${name === undefined ? '' : `/${encodeURIComponent(name)}`}`;
    const isLegacy = (context.req.header('a2a-version') ?? '0.3').startsWith('0.');
    return context.json(cardOf(firstOf(agents), agents, { url, needsToken, isLegacy }), 200, {
      Vary: 'A2A-Version',
    });
  }

  async function call(context: Context): Promise<Response> {
    const parsed = tryParseJson((await rawBody(context)).toString());
    const request = isObject(parsed) ? parsed : {};
    const { id = null, method } = request;
    const fault = faultOf(parsed, context.req.header('a2a-version'));
    if (fault) return context.json({ jsonrpc: '2.0', id, error: fault });

    let busy: unknown;
    const handler = createHandler({
      services,
      runs,
      contexts,
      signal: callerSignal(context),
      onBusy: (error) => (busy = error),
      agentFor: async (named) =>
        context.req.param('agent') ??
        (typeof named === 'string' ? named : firstOf(await soundAgents(services)).name),
    });
    const reply = (body: unknown): Response => {
      if (busy) throw busy;
      return context.json(body);
    };

    // Version 0.3 has `message/send` where 1.0 has `SendMessage`.
    const isLegacy = typeof method === 'string' && method.includes('/');
    const transport = new (isLegacy ? LegacyJsonRpcTransportHandler : JsonRpcTransportHandler)(handler);
    const outcome = await transport.handle(
      isLegacy ? blockingByDefault(request) : request,
      new ServerCallContext(),
    );
    if (!(Symbol.asyncIterator in outcome)) return reply(outcome);
    try {
      // A request that is at fault fails here, while it can still have a plain response.
      const first = await outcome.next();
      return await sendEvents(context, () => serverEvents(first.value, outcome));
    } catch (thrown) {
      const error = isLegacy
        ? LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError(thrown)
        : JsonRpcTransportHandler.mapToJSONRPCError(thrown);
      return reply({ jsonrpc: '2.0', id, error });
    }
  }

  return (context) => (context.req.method === 'POST' ? call(context) : card(context));
}
