import type { When } from '../../core/agent-config.ts';
import { clip } from '../../core/text.ts';
import { findBranches } from './branches.ts';
import { readRules, type Rule } from './conditions.ts';
import { findDestinations } from './destinations.ts';
import { wantsRouting } from './job.ts';
import { has } from './pattern.ts';
import type { Team } from './team.ts';
import { type Sentence, textOf } from './words.ts';

/** The request as a router, if it hands different messages to different sub-agents. */
export function readRouter(sentences: Sentence[], answers: Sentence[]): Team | undefined {
  const { mentions, handsOver, doubtful } = findDestinations(sentences, answers);
  const branches = findBranches(sentences, mentions);
  const spoken = new Set(branches.flatMap(({ clauses }) => clauses.flat()));
  const shared = sentences.filter((sentence) => !sentence.some((word) => spoken.has(word)));
  const rules = readRules(branches, shared);
  if (!isRouting(sentences, rules, handsOver)) return undefined;
  return {
    shape: 'router',
    shared,
    members: rules.map(({ branch, when }) => ({ ...branch, when, description: describe(branch.name, when) })),
    assumptions: [
      ...rules.flatMap(doubtsOf),
      ...doubtful.map(({ words }) => `"${textOf(words)}" is not read as a sub-agent.`),
      ...(rules.some(({ when }) => when === 'otherwise') ? [] : [noDefault(rules)]),
    ],
  };
}

/** Names alone do not make a router: something must choose among them. */
function isRouting(sentences: Sentence[], rules: Rule[], handsOver: boolean): boolean {
  const says = (...patterns: string[]): boolean => sentences.some((sentence) => has(sentence, ...patterns));
  const decided = rules.filter((rule) => !isByNameAlone(rule)).length;
  const sorts = wantsRouting(sentences) || says('ROUTING');
  if (rules.length < 2) {
    const chooses = rules.some(({ branch }) => has(branch.clauses.flat(), 'IF/about/anything/ROUTING/go/goes/DIVIDER'));
    return handsOver && decided === 1 && chooses && (sorts || !says('COMPOSE') || says('IF … SEND'));
  }
  if (decided < 2) return sorts || (handsOver && says('or/either/depending/based/whichever'));
  if (handsOver) return sorts || !says('COMPOSE') || says('IF/otherwise/else/about/go/goes/rest');
  return sorts || !says('COMPOSE/HEADING :', '^/that/which/and COMPOSE');
}

function isByNameAlone({ when }: Rule): boolean {
  return when !== 'otherwise' && when.about?.length === 0;
}

function doubtsOf(rule: Rule): string[] {
  const { name, conditions } = rule.branch;
  const words = conditions.flat();
  if (isByNameAlone(rule)) return [`The request does not say what ${name} handles, so its name stands for its topic.`];
  if (rule.when === 'otherwise') return [];
  if (has(words, 'over/under/above/below/than/exceeds/least/>/< £/€/VALUE/OPEN VALUE/BREAK', 'over/under/above/below/than/exceeds VALUE')) {
    return [`A rule cannot compare numbers, so ${name} is chosen by its words alone.`];
  }
  if (has(words, 'NOT/except/unless', 'QUOTE and DET? QUOTE/HEADING')) {
    return [`A rule cannot hold "not" or "and", so ${name} is chosen when any one part of its condition fits.`];
  }
  return [];
}

function noDefault(rules: Rule[]): string {
  const hasTopics = rules.some(({ when }) => when !== 'otherwise' && when.about);
  const outcome = hasTopics ? 'goes to the nearest sub-agent' : 'is answered by the router itself';
  return `The request names nobody for the rest, so a message that fits no rule ${outcome}.`;
}

function describe(name: string, when: When): string {
  if (when === 'otherwise') return 'Handles whatever no other sub-agent does.';
  const { field, about, ...literal } = when;
  if (about) return clip(`Handles ${[about].flat().join(', ') || `${name} matters`}.`, 200);
  const texts = Object.values(literal).flat().join('" or "');
  return `Handles messages with "${texts}" in the ${field ? `${field} line` : 'text'}.`;
}
