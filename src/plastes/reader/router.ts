import { clip } from '../../core/text.ts';
import { findBranches } from './branches.ts';
import { type Destinations, findDestinations } from './destinations.ts';
import { composes, wantsRouting } from './job.ts';
import { has, type Pattern } from './pattern.ts';
import type { Phrase } from './phrases.ts';
import { isByNameAlone, isLiteral, readRules, type Rule } from './rules.ts';
import type { Team } from './team.ts';
import { is, type Sentence, textOf } from './words.ts';

/** The request as a router, if it hands different messages to different sub-agents. */
export function readRouter(sentences: Sentence[], answers: Sentence[]): Team | undefined {
  const found = findDestinations(sentences, answers);
  const { rules, shared, dropped } = settle(sentences, found);
  if (!isRouting(sentences, shared, rules, found)) return undefined;
  return {
    shape: 'router',
    isEvident:
      rules.some(({ when }) => isLiteral(when)) ||
      found.mentions.some(({ words, looksNamed }) => looksNamed && is(words[0], 'CAPITAL')) ||
      answers.length > 0,
    shared,
    members: rules.map((rule) => ({ ...rule, description: describe(rule) })),
    assumptions: [
      ...rules.flatMap(doubtsOf),
      ...[...found.doubtful, ...dropped].map(({ words }) => `"${textOf(words)}" is not read as a sub-agent.`),
      ...(rules.some(({ when }) => when === 'otherwise') ? [] : [noDefault(rules)]),
    ],
  };
}

/** Reads the rules. Among destinations that each have a condition, a weakly cued name with none is a mistake. */
function settle(
  sentences: Sentence[],
  found: Destinations,
): { rules: Rule[]; shared: Sentence[]; dropped: Phrase[] } {
  const branches = findBranches(sentences, found);
  const spoken = new Set(branches.flatMap(({ clauses }) => clauses.flat()));
  const shared = sentences
    .map((sentence) => sentence.filter((word) => !spoken.has(word)))
    .filter((rest) => rest.length > 0);
  const rules = readRules(branches, shared);
  const bare = rules
    .filter((rule) => isByNameAlone(rule) && !has(rule.clauses.flat(), 'IF'))
    .map(({ name }) => name);
  const stray = found.mentions.find(
    (mention) => bare.includes(mention.name) && ![...found.handed, ...found.listed].includes(mention),
  );
  if (!stray || rules.length - bare.length < 2) return { rules, shared, dropped: [] };
  const rest = settle(sentences, {
    ...found,
    mentions: found.mentions.filter((mention) => mention !== stray),
  });
  return { ...rest, dropped: [stray, ...rest.dropped] };
}

/** Names alone do not make a router: something must choose among them. */
function isRouting(sentences: Sentence[], shared: Sentence[], rules: Rule[], found: Destinations): boolean {
  const says = (...patterns: Pattern[]): boolean => sentences.some((sentence) => has(sentence, ...patterns));
  const decided = rules.filter((rule) => !isByNameAlone(rule)).length;
  const handsOver = found.handed.length > 0;
  const sorts = wantsRouting(sentences) || says('ROUTING', 'right one');
  const hasOwnJob =
    shared.some(composes) ||
    composes(sentences[0]?.slice(0, 4) ?? []) ||
    says('input/output/tone/format/goal/task/purpose :');
  if (rules.length < 2) {
    const chooses = rules.some(({ clauses }) =>
      has(clauses.flat(), 'IF/about/anything/ROUTING/go/goes/DIVIDER'),
    );
    return handsOver && decided === 1 && chooses && (sorts || !hasOwnJob || says('IF … SEND'));
  }
  if (sorts) return true;
  if (decided < 2)
    return (
      (says('TEAMS', 'ROLE … ROLE') && !hasOwnJob) ||
      (handsOver && says('or/either/depending/based/whichever'))
    );
  if (handsOver) return !hasOwnJob || says('IF/otherwise/else/about/go/goes/rest');
  const hasExactRule = rules.some(({ when }) => when === 'otherwise' || isLiteral(when));
  return hasExactRule || (!hasOwnJob && (rules.length > 2 || found.cued > (says('MESSAGE') ? 0 : 1)));
}

function doubtsOf(rule: Rule): string[] {
  const { name, conditions } = rule;
  const words = conditions.flat();
  if (isByNameAlone(rule))
    return [`The request does not say what ${name} handles, so its name stands for its topic.`];
  if (rule.when === 'otherwise') return [];
  if (
    has(
      words,
      'over/under/above/below/than/exceeds/least/>/< £/€/VALUE/OPEN VALUE/BREAK',
      'over/under/above/below/than/exceeds VALUE',
    )
  ) {
    return [`A rule cannot compare numbers, so ${name} is chosen by its words alone.`];
  }
  if (has(words, 'NOT/except/unless', 'QUOTE and DET? QUOTE/HEADING')) {
    return [
      `A rule cannot hold "not" or "and", so ${name} is chosen when any one part of its condition fits.`,
    ];
  }
  return [];
}

function noDefault(rules: Rule[]): string {
  const hasTopics = rules.some(({ when }) => when !== 'otherwise' && when.about);
  const outcome = hasTopics ? 'goes to the nearest sub-agent' : 'is answered by the router itself';
  return `The request names nobody for the rest, so a message that fits no rule ${outcome}.`;
}

function describe({ name, when }: Rule): string {
  if (when === 'otherwise') return 'Handles whatever no other sub-agent does.';
  const { field, about, ...literal } = when;
  if (about) return clip(`Handles ${[about].flat().join(', ') || `${name} matters`}.`, 200);
  const texts = Object.values(literal).flat().join('" or "');
  return `Handles messages with "${texts}" in the ${field ? `${field} line` : 'text'}.`;
}
