import * as z from 'zod';
import type { ModelAgentConfig } from '../../core/agent-config.ts';
import type { Model } from '../../core/model.ts';
import type { ChosenTool } from '../choose-tools.ts';
import { wordsOf, type Brief, type PlastesContext, type TriedCase } from '../context.ts';
import { instructionOf, stepsOf } from '../design.ts';
import { isSameAgent } from '../names.ts';
import { converse, faultsOf } from './converse.ts';
import { tagged } from './prompt.ts';
import { briefSubAgents, orNone, steps } from './reply.ts';

const SYSTEM = `You are Plastes, a designer of AI agents. An agent that you designed for the user's request failed some of its test cases. Repair it.

The agent is a language model. It sees only its steps, its tools, and each sub-agent's name and description. Work out from each failure what in those misled it: a missing or vague condition, steps in the wrong order, descriptions that overlap, or a tool that no step tells it to call.

- step_by_step_logic: all of its steps, repaired, as unnumbered commands. Keep every name, quoted word and number of the request, and leave alone what is not at fault.
- required_sub_agents: only those whose description should change, each with its exact name and one new line on which inputs belong with it.

Mend the general rule, so that other inputs of the same kind go right too: never quote a case's input or make an exception for it. You cannot change the cases, the tools, or which sub-agents there are.`;

const reply = z.object({ step_by_step_logic: steps, required_sub_agents: orNone(briefSubAgents) });

export interface Repair {
  agent: ModelAgentConfig;
  tools: ChosenTool[];
  brief: Brief;
  failed: TriedCase[];
}

function promptFor({ agent, brief, failed }: Repair): string {
  const current = {
    step_by_step_logic: stepsOf(agent.instruction),
    tools: agent.tools ?? [],
    required_sub_agents: (agent.sub_agents ?? []).map(({ name, description }) => ({ name, description })),
  };
  const failures = failed.map(({ input, problems }) => JSON.stringify({ input, problems }));
  return [
    tagged('request', wordsOf(brief)),
    tagged('agent', JSON.stringify(current, null, 1)),
    tagged('failures', failures.join('\n')),
  ].join('\n\n');
}

/** The agent with a new instruction and new descriptions. The model has no way to touch its cases. */
export async function repair(context: PlastesContext, model: Model, job: Repair): Promise<ModelAgentConfig> {
  const { agent, tools, failed } = job;
  const mended = await converse<z.output<typeof reply>>(context, model, {
    system: SYSTEM,
    user: promptFor(job),
    reply,
    judge(draft) {
      const { data, error } = reply.safeParse(draft);
      if (error) return { faults: faultsOf(error) };
      if (data.step_by_step_logic.length === 0) return { faults: ['step_by_step_logic: it is empty.'] };
      return { value: data, doubts: [] };
    },
  });

  // No wording can mend what a rule decided before the model was asked, so the choice goes to the model.
  const keepsRules = !failed.some(({ routed_by }) => routed_by);
  const subAgents = agent.sub_agents?.map(({ when, ...subAgent }) => {
    const changed = mended.required_sub_agents.find(({ name }) => isSameAgent(name, subAgent.name));
    const description = changed?.description || subAgent.description;
    return { ...subAgent, description, ...(keepsRules && when && { when }) };
  });
  const instruction = instructionOf(mended.step_by_step_logic, tools);
  return { ...agent, instruction, ...(subAgents && { sub_agents: subAgents }) };
}
