// From a model's change to the agent's new content. This file knows nothing of YAML.
import { dirname, join } from 'node:path';
import type { AgentConfig, ModelAgentConfig, SubAgentConfig, TestCase } from '../../core/agent-config.ts';
import { statIfPresent } from '../../system/files.ts';
import { deriveCases } from '../cases.ts';
import { castRoles, referenceTo, subAgentBlock, subAgentConfig, type Role } from '../cast.ts';
import { chooseTools, realNames, withRealNames, type ChosenTool } from '../choose-tools.ts';
import type { PlastesContext } from '../context.ts';
import type { Design } from '../design.ts';
import { toSubAgent } from '../model/reply.ts';
import { isSameAgent, subAgentFile } from '../names.ts';
import { partsOf } from '../result.ts';
import { listOf } from '../rules.ts';
import { reviseInstruction } from './instruction.ts';
import type { Change } from './propose.ts';

function isAmong(names: string[], name: string): boolean {
  return names.some((other) => isSameAgent(other, name));
}

function reviseSubAgents(agent: ModelAgentConfig, change: Change, added: Role[]): SubAgentConfig[] {
  const before = agent.sub_agents ?? [];
  const hasRules = before.some(({ when }) => when);
  const kept = before
    .filter(({ name }) => !isAmong(change.remove_sub_agents, name))
    .map((subAgent): SubAgentConfig => {
      const given = change.required_sub_agents
        .map(toSubAgent)
        .find(({ name }) => isSameAgent(name, subAgent.name));
      const rule =
        given?.when && hasRules ? subAgentBlock({ ...given, id: subAgent.name }, true).when : undefined;
      return {
        ...subAgent,
        description: given?.description || subAgent.description,
        expected_behavior: given?.expected_behavior || subAgent.expected_behavior,
        when: rule ?? (isAmong(change.remove_rules, subAgent.name) ? undefined : subAgent.when),
      };
    });
  const all = [...kept, ...added.map((role) => subAgentBlock(role, hasRules))];

  // `otherwise` takes every input that is left, so the model would never get to a branch without a rule.
  const needsModel = all.some(({ when }) => !when);
  const fallback = needsModel ? undefined : all.findLast(({ when }) => when === 'otherwise');
  return all.map((subAgent) =>
    subAgent.when === 'otherwise' && subAgent !== fallback ? { ...subAgent, when: undefined } : subAgent,
  );
}

function reviseBody(agent: AgentConfig, change: Change, added: Role[], own: ChosenTool[]): AgentConfig {
  const stays = (part: string | { name: string }): boolean =>
    !isAmong(change.remove_sub_agents, typeof part === 'string' ? part : part.name);
  const references = added.map(referenceTo);
  if (agent.kind === 'panel') return { ...agent, members: [...agent.members.filter(stays), ...references] };
  if (agent.kind === 'sequence') return { ...agent, steps: [...agent.steps.filter(stays), ...references] };

  const edits = change.instruction_edits.map((edit) => ({ ...edit, new: withRealNames(own, edit.new) }));
  const steps = change.step_by_step_logic.map((step) => withRealNames(own, step));
  const tools = new Set([...(agent.tools ?? []), ...own.map(({ name }) => name)]);
  for (const name of change.remove_tools) tools.delete(name);
  const subAgents = reviseSubAgents(agent, change, added);
  return {
    ...agent,
    instruction: reviseInstruction(agent.instruction, edits, steps),
    ...((agent.tools ?? tools.size > 0) && { tools: [...tools] }),
    ...((agent.sub_agents ?? subAgents.length > 0) && { sub_agents: subAgents }),
  };
}

/** A case goes only with the sub-agent that it expects. Any other stays, even if it now fails. */
function keptTests({ tests = [] }: AgentConfig, { remove_sub_agents }: Change): TestCase[] {
  return tests.filter(
    ({ expect }) => !listOf(expect?.delegates_to).some((to) => isAmong(remove_sub_agents, to)),
  );
}

export function revise(context: PlastesContext, agent: AgentConfig, file: string, change: Change): Design {
  const existing = partsOf(agent).map(({ name }) => name);
  const shape = agent.kind === 'panel' || agent.kind === 'sequence' ? agent.kind : 'router';
  const tools = chooseTools(change.required_tools, context.tools);
  const newcomers = change.required_sub_agents.filter(({ name }) => !isAmong(existing, name));
  const added = castRoles(newcomers.map(toSubAgent), {
    parent: agent.name,
    steps: [...change.step_by_step_logic, ...change.instruction_edits.map((edit) => edit.new)],
    agents: context.agents,
    isTaken: (id) => existing.includes(id) || Boolean(statIfPresent(join(dirname(file), subAgentFile(id)))),
  });

  const others: Design['others'] = {};
  const claimed = new Set<string>();
  for (const role of added) {
    role.expected_behavior = withRealNames(tools, role.expected_behavior);
    if (!role.file) continue;
    const theirs = shape === 'router' ? realNames(tools, role.tools ?? []) : tools.map(({ name }) => name);
    for (const name of theirs) claimed.add(name);
    others[role.file] = subAgentConfig(role, { name: agent.name, shape }, [...new Set(theirs)]);
  }
  const own = tools.filter(({ name }) => !claimed.has(name));
  const body = reviseBody(agent, change, added, own);

  const roles = partsOf(body).map(
    ({ name, when }) =>
      added.find(({ id }) => id === name) ?? { id: name, name, when, description: '', expected_behavior: '' },
  );
  const callable = shape === 'router' ? own : [];
  const kept = keptTests(agent, change);
  const derived = deriveCases(change.cases, { shape, roles, callable }, shape === 'router' ? added : []);
  const tests = [...kept, ...derived.filter(({ input }) => !kept.some((test) => test.input === input))];
  const main = {
    ...body,
    description: change.agent_description || agent.description,
    ...((agent.tests ?? tests.length > 0) && { tests }),
  };
  return { main, others, roles: added, tools };
}
