import * as z from 'zod';
import type { AgentConfig } from '../../core/agent-config.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Model } from '../../core/model.ts';
import type { Question } from '../analysis.ts';
import { wordsOf, type Brief, type PlastesContext } from '../context.ts';
import { findCandidates } from '../model/candidates.ts';
import { converse, faultsOf, type Verdict } from '../model/converse.ts';
import { briefPrompt, PARTS, tagged } from '../model/prompt.ts';
import { cases, orNone, questions, questionsIn, steps, subAgents, tools } from '../model/reply.ts';
import { isSameAgent } from '../names.ts';
import { partsOf } from '../result.ts';

const SYSTEM = `You are Plastes, a designer of AI agents. The user's <request> asks for a change to the agent in <agent>. Return only what changes, as JSON; code applies it to the file. Make the smallest change that does all that was asked, and leave the rest alone: the user may have written it by hand. A field with nothing to change is [] or "".

Ask only if you would have to invent the change itself: one to three questions, with options where the likely answers are few. If <answers> are given, never ask the same thing again.

## Fields
- questions: [] unless you ask.
- agent_description: a new one, only if the old one has become untrue.
- instruction_edits: replacements in the instruction. "old" is copied from it exactly and occurs there once; "new" replaces it. To insert a step, give the step that is to follow it as "old", and both lines as "new". Code renumbers the steps. Put an exception before the general step that it overrides. Keep each name, quoted word and number as the user wrote it.
- step_by_step_logic: steps to add at the very end.
- required_tools: tools to add.
- required_sub_agents: sub-agents to add (a panel's members, a sequence's steps). To change one that exists, give its exact name and only the fields that change.
- remove_tools, remove_sub_agents: exact names.
- remove_rules: the sub-agents whose "when" rule must go. Rules are tried before the instruction is read, and an input that one of them catches never reaches it. So name every rule that could catch an input which must now be treated differently, and see that the instruction states its condition instead.
- cases: new ones only, for what the change adds. The agent's own stay as they are.

${PARTS}`;

const names = orNone(z.array(z.string()));

const reply = z.object({
  questions,
  agent_description: z.string().trim().catch(''),
  instruction_edits: orNone(z.array(z.object({ old: z.string(), new: z.string() }))),
  step_by_step_logic: orNone(steps),
  required_tools: orNone(tools),
  required_sub_agents: orNone(subAgents),
  remove_tools: names,
  remove_sub_agents: names,
  remove_rules: names,
  cases,
});

/** Additions and named removals. What it does not mention cannot be lost. */
export type Change = z.output<typeof reply>;

type Proposal = { change: Change } | { questions: Question[] };

function faultsIn(change: Change, agent: AgentConfig): string[] {
  const isGroup = agent.kind === 'panel' || agent.kind === 'sequence';
  const faults: string[] = [];
  let instruction = isGroup ? '' : agent.instruction;
  for (const [index, edit] of change.instruction_edits.entries()) {
    const found = edit.old === '' ? 0 : instruction.split(edit.old).length - 1;
    if (found === 1) instruction = instruction.replace(edit.old, () => edit.new);
    else
      faults.push(`instruction_edits[${index}].old: it occurs ${found} times in the instruction, not once.`);
  }
  for (const field of ['remove_sub_agents', 'remove_rules'] as const) {
    const unknown = change[field].filter(
      (name) => !partsOf(agent).some((part) => isSameAgent(part.name, name)),
    );
    faults.push(...unknown.map((name) => `${field}: the agent has no sub-agent "${name}".`));
  }
  const unknownTools = change.remove_tools.filter((name) => isGroup || !agent.tools?.includes(name));
  faults.push(...unknownTools.map((name) => `remove_tools: the agent has no tool "${name}".`));
  if (Object.values(change).every((value) => value.length === 0)) {
    faults.push('The reply changes nothing. Make the change, or ask in "questions".');
  }
  return faults;
}

/** A change to the instruction alone has no effect while rules take every input. */
function doubtsAbout(change: Change, agent: AgentConfig): string[] {
  const { instruction_edits, step_by_step_logic, required_sub_agents, remove_sub_agents, remove_rules } =
    change;
  const takesAll = partsOf(agent).some(({ when }) => when === 'otherwise');
  const changesSteps = instruction_edits.length + step_by_step_logic.length > 0;
  const changesRoutes = required_sub_agents.length + remove_sub_agents.length + remove_rules.length > 0;
  return takesAll && changesSteps && !changesRoutes
    ? ['The "when" rules catch every input, so the new instruction would never be read. Use remove_rules.']
    : [];
}

function judge(draft: JsonObject, agent: AgentConfig): Verdict<Proposal> {
  const asked = questionsIn(draft);
  if (asked.length > 0) return { value: { questions: asked }, doubts: [] };
  const { data, error } = reply.safeParse(draft);
  if (error) return { faults: faultsOf(error) };
  const faults = faultsIn(data, agent);
  return faults.length > 0 ? { faults } : { value: { change: data }, doubts: doubtsAbout(data, agent) };
}

/** What the model is shown. Connection settings are left out, since they may hold a key. */
function viewOf(agent: AgentConfig): JsonObject {
  const { name, description, kind, tests } = agent;
  const own = 'instruction' in agent ? { instruction: agent.instruction, tools: agent.tools } : {};
  return { name, description, kind, ...own, sub_agents: partsOf(agent), tests };
}

export async function propose(
  context: PlastesContext,
  model: Model,
  agent: AgentConfig,
  brief: Brief,
): Promise<Proposal> {
  const candidates = await findCandidates(context, wordsOf(brief));
  return converse(context, model, {
    system: SYSTEM,
    user: `${tagged('agent', JSON.stringify(viewOf(agent), null, 1))}\n\n${briefPrompt(brief, candidates)}`,
    reply,
    judge: (draft) => judge(draft, agent),
  });
}
