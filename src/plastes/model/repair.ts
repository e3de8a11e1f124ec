import type { ModelAgentConfig, SubAgentConfig, TestCase } from '../../core/agent-config.ts';
import { reviseInstruction } from '../edit/instruction.ts';
import { isLiteral, listOf, topicsOf } from '../rules.ts';
import type { Ask, SmallQuestion } from './ask.ts';

export const SUBJECT: SmallQuestion = {
  system: 'Say in two to four words what kind of message this is, so that the words fit others like it.',
  examples: [
    ['The shower in room 12 only runs cold', 'plumbing faults'],
    ['This is the THIRD time, you useless people!', 'angry complaints'],
  ],
  answerTokens: 12,
};

export const MISSING_STEP: SmallQuestion = {
  system:
    'An AI agent failed a test. Write one more short command for its instruction, so that it passes this test and others like it. Never quote the input.',
  examples: [
    [
      'Instruction: Tell guests whether a room is free.\nInput: Is room 12 free?\nFault: should call find_booking',
      'Always call find_booking before you answer.',
    ],
  ],
  answerTokens: 60,
};

export interface Failure {
  test: TestCase;
  problems: string[];
}

/** The sub-agent learns of the kind of message that missed it, both for its rule and for the model that chooses. */
function withSubject(subAgent: SubAgentConfig, subject: string): SubAgentConfig {
  const { description = '', when } = subAgent;
  const topics = topicsOf(when);
  return {
    ...subAgent,
    description: `${description} Also: ${subject}.`.trim(),
    ...(typeof when === 'object' && topics.length > 0 && { when: { ...when, about: [...topics, subject] } }),
  };
}

/** The agent with more said about what went wrong. The model has no way to touch its cases. */
export async function reword(
  ask: Ask,
  agent: ModelAgentConfig,
  failures: Failure[],
): Promise<ModelAgentConfig> {
  let { instruction, sub_agents: subAgents } = agent;
  for (const { test, problems } of failures) {
    const expected = subAgents?.find(({ name }) => listOf(test.expect?.delegates_to).includes(name));
    if (expected && isLiteral(expected.when)) continue;
    if (expected && !test.expect?.calls) {
      const subject = (await ask(SUBJECT, test.input))[0]?.replace(/\.$/, '');
      if (subject) subAgents = subAgents?.map((one) => (one === expected ? withSubject(one, subject) : one));
    } else {
      const failure = `Instruction: ${instruction.trim()}\nInput: ${test.input}\nFault: ${problems.join(' ')}`;
      instruction = reviseInstruction(instruction, { added: (await ask(MISSING_STEP, failure)).slice(0, 1) });
    }
  }
  return { ...agent, instruction, ...(subAgents && { sub_agents: subAgents }) };
}

/** No wording mends what a rule decides before the model is asked. A literal rule is the user's own, and stays. */
export function leaveToModel(agent: ModelAgentConfig): ModelAgentConfig {
  if (!agent.sub_agents?.some(({ when }) => topicsOf(when).length > 0)) return agent;
  const subAgents = agent.sub_agents.map(({ when, ...rest }) => (isLiteral(when) ? { ...rest, when } : rest));
  return { ...agent, sub_agents: subAgents };
}
