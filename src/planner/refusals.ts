// Faults that only a whole plan shows. A run would meet them part of the way through.
import { isRequired, placeholdersIn, readValue } from '../core/inputs.ts';
import { agentOf, agentsFrom, type Plan, type PlannedAgent } from '../core/plan.ts';
import { isUnconditional, namesTool, parseRule } from '../core/rules.ts';
import type { KeyPath } from './site.ts';

export interface Finding {
  agent: PlannedAgent;
  path: KeyPath;
  message: string;
  hint: string;
}

/** The agent whose answer is this one's, whatever the input. */
function answererOf(plan: Plan, agent: PlannedAgent): PlannedAgent {
  const last = agent.kind === 'sequence' && !agent.parallel ? agent.steps.at(-1) : undefined;
  return last ? answererOf(plan, agentOf(plan, last.agent)) : agent;
}

function panelsInPanel(plan: Plan, agent: PlannedAgent): Finding[] {
  if (agent.kind !== 'panel') return [];
  return agent.members.flatMap((member) => {
    const inner = 'agent' in member && answererOf(plan, agentOf(plan, member.agent));
    if (!inner || inner.kind !== 'panel') return [];
    const message = `${inner.name} is a panel, and cannot answer as a member of another.`;
    return { agent, path: ['members'], message, hint: 'List its members in the outer panel instead.' };
  });
}

function deniedOwnTools(agent: PlannedAgent): Finding[] {
  const [key, names] =
    agent.kind === 'agent'
      ? ['prefetch', agent.prefetch]
      : ['signals', agent.kind === 'panel' ? agent.extractors : []];
  const rules = names.length > 0 ? (agent.deny ?? []).map(parseRule).filter(isUnconditional) : [];
  return names
    .filter((name) => rules.some((rule) => namesTool(rule, name)))
    .map((name) => ({
      agent,
      path: [key],
      message: `${agent.name} runs ${name} on every input, and also denies it.`,
      hint: 'Take it out of one of the two.',
    }));
}

function unfitValues(plan: Plan, agent: PlannedAgent): Finding[] {
  return (agent.kind === 'agent' ? agent.subAgents : []).flatMap(
    ({ name: subAgent, agent: id, inputs = {} }, index) =>
      Object.entries(inputs).flatMap(([name, value]) => {
        const declared = agentOf(plan, id).inputs?.[name];
        const read = declared && placeholdersIn(String(value)).length === 0 && readValue(declared, value);
        if (!read || !('wanted' in read)) return [];
        return {
          agent,
          path: ['sub_agents', index, 'inputs', name],
          message: `The input ${name} of ${subAgent} must be ${read.wanted}.`,
          hint: 'Change the value.',
        };
      }),
  );
}

/** A rule hands the message over with no model, so nothing would give the value. */
function unaskedValues(plan: Plan, agent: PlannedAgent): Finding[] {
  return (agent.kind === 'agent' ? agent.subAgents : []).flatMap(
    ({ name: subAgent, agent: id, when, modelInputs = [] }, index) =>
      modelInputs
        .filter((name) => {
          const declared = agentOf(plan, id).inputs?.[name];
          return when && declared && isRequired(declared);
        })
        .map((name) => ({
          agent,
          path: ['sub_agents', index, 'model_inputs'],
          message: `${subAgent} needs its input ${name} from a model, but is reached by a rule.`,
          hint: 'Give the input a default, or take it out of model_inputs.',
        })),
  );
}

/** Values for inputs that neither the sub-agent nor any agent below it has. */
export function strayValues(plan: Plan): Finding[] {
  return Object.values(plan.agents).flatMap((agent) =>
    (agent.kind === 'agent' ? agent.subAgents : []).flatMap(
      ({ name: subAgent, agent: id, inputs = {}, modelInputs = [] }, index) => {
        const named = [...Object.keys(inputs), ...modelInputs];
        if (named.length === 0) return [];
        const known = [agent, ...agentsFrom(plan, agentOf(plan, id))].flatMap((one) =>
          Object.keys(one.inputs ?? {}),
        );
        return named
          .filter((name) => !known.includes(name))
          .map((name) => ({
            agent,
            path: ['sub_agents', index],
            message: `${subAgent} has no input ${name}, so that value is not used.`,
            hint: `Correct the name, or declare it under the inputs of ${subAgent}.`,
          }));
      },
    ),
  );
}

export function refusalsIn(plan: Plan): Finding[] {
  return Object.values(plan.agents).flatMap((agent) => [
    ...panelsInPanel(plan, agent),
    ...deniedOwnTools(agent),
    ...unfitValues(plan, agent),
    ...unaskedValues(plan, agent),
  ]);
}

function textsOf(agent: PlannedAgent): string[] {
  const own =
    agent.kind === 'agent'
      ? [
          agent.instruction,
          ...agent.subAgents.flatMap(({ inputs = {} }) => Object.values(inputs).map(String)),
        ]
      : [];
  return [agent.prompt ?? '', ...own];
}

export function unusedInputs(plan: Plan): Finding[] {
  return Object.values(plan.agents).flatMap((agent) => {
    // An extractor is given them all.
    if (agent.kind === 'panel' && agent.extractors.length > 0) return [];
    const used = new Set(
      agent.inputs ? agentsFrom(plan, agent).flatMap(textsOf).flatMap(placeholdersIn) : [],
    );
    return Object.keys(agent.inputs ?? {})
      .filter((name) => !used.has(name))
      .map((name) => ({
        agent,
        path: ['inputs', name],
        message: `No instruction has {${name}}, so no model sees this input.`,
        hint: `Write {${name}} where its value belongs.`,
      }));
  });
}
