import { clip } from '../../core/text.ts';
import type { Analysis, Reading, RequiredSubAgent } from '../analysis.ts';
import { has } from './pattern.ts';
import type { Member, Team } from './team.ts';
import type { Need } from './tools.ts';
import { type Sentence, textOf } from './words.ts';

export interface Findings {
  name: string;
  description: string;
  sentences: Sentence[];
  team: Team;
  needs: Need[];
}

/** Puts what was read into the form that a model gives. The steps stay in the user's own words. */
export function toReading({ name, description, sentences, team, needs }: Findings): Reading {
  const { shape, members, shared, doubts = [] } = team;
  // A rule hands the whole input on, so whatever else a router is asked to do falls to its sub-agents.
  const isChore = (sentence: Sentence): boolean =>
    has(sentence, '^/and/also/then/first summarise/summarize/translate/draft/extract/rewrite') ||
    needs.some(({ verb }) => sentence.includes(verb));
  const chores = shape === 'router' ? shared.filter(isChore) : [];
  const analysis: Analysis = {
    agent_name: name,
    agent_description: clip(description, 160),
    step_by_step_logic: sentences.map(textOf),
    required_tools: [...new Map(needs.map(({ tool }) => [tool.name, tool])).values()],
    required_sub_agents: members.map((member) => toSubAgent(member, chores, needs)),
    shape,
    routes_only: shape === 'router',
    assumptions: [
      ...doubts,
      ...team.assumptions,
      ...chores.map((chore) => `The sub-agent that gets the message also does this: ${quote(chore)}`),
    ],
    cases: [],
  };
  return { analysis, doubts };
}

function toSubAgent(
  { name, description, clauses, when }: Member,
  chores: Sentence[],
  needs: Need[],
): RequiredSubAgent {
  const own = [...clauses, ...chores];
  const tools = needs.filter(({ verb }) => own.flat().includes(verb)).map(({ tool }) => tool.name);
  const duty = when ? ' Answers the message, and asks for any detail that is missing.' : '';
  return {
    name,
    description,
    expected_behavior: `${description}${duty} The request says: ${own.map(quote).join(' ')}`,
    ...(when && { when }),
    ...(tools.length > 0 && { tools }),
  };
}

function quote(clause: Sentence): string {
  return `"${textOf(clause).replace(/^[,;]?\s*(?:and\s+)?/, '')}"`;
}
