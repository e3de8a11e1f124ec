// A case that asks only where an input goes need not wait for a sub-agent's words.
import type { ModelChoice } from '../../core/agent-config.ts';
import type { Host } from '../../core/host.ts';
import type { ModelReply } from '../../core/model.ts';
import { bareAgent, type ModelAgent, type Plan, type PlannedAgent } from '../../core/plan.ts';

const STAND_IN = 'stand-in';

const REPLY: ModelReply = {
  message: { role: 'assistant', text: 'Received, and dealt with.', toolCalls: [] },
  finish: 'stop',
  usage: { input_tokens: 0, output_tokens: 0 },
};

function standInFor({ id, name, description, file }: PlannedAgent): ModelAgent {
  return bareAgent({ id, name, description, file, model: STAND_IN });
}

/** The plan with every agent but its root replaced by one that `answerForStandIns` speaks for. */
export function withStandIns({ root, agents }: Plan): Plan {
  const entries = Object.entries(agents).map(([id, agent]) => [id, id === root ? agent : standInFor(agent)]);
  return { root, agents: Object.fromEntries(entries) };
}

export function answerForStandIns(host: Host): Host {
  const isStandIn = (choices: ModelChoice[]): boolean => choices.at(-1) === STAND_IN;
  return {
    ...host,
    describeModel: async (span, choices) =>
      isStandIn(choices) ? { name: STAND_IN, decides: true } : host.describeModel(span, choices),
    callModel: async (span, call) => (isStandIn(call.choices) ? REPLY : host.callModel(span, call)),
  };
}
