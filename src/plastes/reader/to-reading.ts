import { clip } from '../../core/text.ts';
import type { Analysis, Reading, RequiredSubAgent } from '../analysis.ts';
import { has } from './pattern.ts';
import type { Member, Team } from './team.ts';
import type { Step } from './tools.ts';
import { quote, type Sentence, textOf } from './words.ts';

export interface Findings extends Team {
  name: string;
  description: string;
  sentences: Sentence[];
  steps: Step[];
}

/** Puts what was read into the form that a model gives. The steps stay in the user's own words. */
export function toReading(findings: Findings): Reading {
  const { shape, members, steps } = findings;
  const doubts = [...findings.doubts, ...steps.flatMap((step) => doubtAbout(step, findings) ?? [])];
  const analysis: Analysis = {
    agent_name: findings.name,
    agent_description: clip(findings.description, 160),
    step_by_step_logic: findings.sentences.map(textOf),
    required_tools: [...new Map(steps.flatMap(({ tool }) => (tool ? [[tool.name, tool]] : []))).values()],
    required_sub_agents: members.map((member) => toSubAgent(member, findings)),
    shape,
    routes_only: shape === 'router',
    assumptions: [...doubts, ...findings.assumptions],
    cases: [],
  };
  return { analysis, doubts, openSteps: steps.filter(isOpen).map(clauseOf) };
}

function toSubAgent(member: Member, { shape, members, steps }: Findings): RequiredSubAgent {
  const { name, description, clauses, when } = member;
  const own = shape === 'panel' ? [] : steps.filter((step) => (ownerOf(step, members) ?? member) === member);
  const elsewhere = own.filter(({ verb }) => !clauses.flat().includes(verb)).map(({ sentence }) => sentence);
  const tools = [...new Set(own.flatMap(({ tool }) => tool?.name ?? []))];
  const duty = when ? ' Answers the message, and asks for any detail that is missing.' : '';
  const says = [...new Set([...clauses, ...elsewhere])].map(quote).join(' ');
  const expected_behavior = `${description}${duty} The request says: ${says}`;
  return { name, description, expected_behavior, ...(when && { when }), ...(tools.length > 0 && { tools }) };
}

/** The member in whose clause a step stands, unless the step is for every input or comes before any choice. */
function ownerOf({ sentence, verb, words }: Step, members: Member[]): Member | undefined {
  const owner = members.find(({ clauses }) => clauses.flat().includes(verb));
  if (!owner?.when) return owner;
  const before = sentence.slice(0, sentence.indexOf(verb));
  const isShared = owner.clauses.flat().length < sentence.length;
  const isOpening = isShared && !has(before, 'if/unless/about/otherwise/QUOTE/MATCH', 'OPEN … CAPITAL');
  return isOpening || has(words, '^ each/every/all/everything') ? undefined : owner;
}

function isOpen({ reach, tool }: Step): boolean {
  return reach === 'unknown' && !tool;
}

function clauseOf({ verb, words }: Step): string {
  return quote([verb, ...words]);
}

function doubtAbout(step: Step, { shape, members }: Findings): string | undefined {
  const clause = clauseOf(step);
  if (isOpen(step)) return `If this step needs a tool, it has none: ${clause}`;
  // A rule hands the whole input on, so whatever else a router is asked to do falls to its sub-agents.
  const doer = ownerOf(step, members)?.name ?? 'Every sub-agent';
  return shape === 'router' ? `${doer} does this, and not the router: ${clause}` : undefined;
}
