import { clip } from '../../core/text.ts';
import { findBranches } from './branches.ts';
import { type Destinations, findDestinations } from './destinations.ts';
import { composes, wantsRouting } from './job.ts';
import { has, type Pattern } from './pattern.ts';
import { isProper, type Phrase } from './phrases.ts';
import { isByNameAlone, isLiteral, readRules, type Rule } from './rules.ts';
import type { Team } from './team.ts';
import { is, type Sentence, textOf } from './words.ts';

interface Draft {
  rules: Rule[];
  /** What no rule has claimed. */
  shared: Sentence[];
}

const FORM: Pattern = 'input/output/tone/format/goal/task/purpose :';
const CONDITION: Pattern = 'IF/about/anything/ROUTING/go/goes/DIVIDER';

/** The request as a router, if it hands different messages to different sub-agents. */
export function readRouter(sentences: Sentence[], answers: Sentence[]): Team | undefined {
  const found = findDestinations(sentences, answers);
  const strays = findStrays(draft(sentences, found), found);
  const mentions = found.mentions.filter((mention) => !strays.includes(mention));
  const { rules, shared } = draft(sentences, { ...found, mentions });
  if (!isRouting(sentences, { rules, shared }, found)) return undefined;
  const bare = rules
    .filter(isByNameAlone)
    .map(({ name }) => `The request does not say what ${name} handles, so its name stands for its topic.`);
  const decided = rules.length - bare.length;
  const hasDefault = rules.some(({ when }) => when === 'otherwise');
  // Names alone are a way to ask. A bare name among others that have conditions may be a misreading.
  const isMixed = decided > Number(hasDefault);
  const leftOut = [...found.doubtful, ...strays].filter(({ start }) => start > 0);
  return {
    shape: 'router',
    isEvident:
      (decided > 3 && has(sentences.flat(), 'ROUTING/SEND/MESSAGE/ARROW')) ||
      rules.some(({ when }) => isLiteral(when)) ||
      ((found.listed.length > 1 || decided > 1) && mentions.some(isProper)),
    shared,
    members: rules.map((rule) => ({ ...rule, description: describe(rule) })),
    assumptions: [...(isMixed ? [] : bare), ...(hasDefault ? [] : [noDefault(rules)])],
    doubts: [
      ...(isMixed ? bare : []),
      ...rules.flatMap(doubtsOf),
      ...leftOut.map(({ words }) => `"${textOf(words)}" is not read as a sub-agent.`),
      ...(rules.length === 1 ? ['Only one sub-agent was found in the request.'] : []),
    ],
  };
}

function draft(sentences: Sentence[], found: Destinations): Draft {
  const branches = findBranches(sentences, found);
  const spoken = new Set(branches.flatMap(({ clauses }) => clauses.flat()));
  const shared = sentences
    .map((sentence) => sentence.filter((word) => !spoken.has(word)))
    .filter((rest) => rest.length > 0);
  return { rules: readRules(branches, shared), shared };
}

/** Among destinations that have conditions, a weakly cued name with none is likely a mistake. */
function findStrays({ rules }: Draft, { mentions, handed, listed }: Destinations): Phrase[] {
  const bare = rules.filter((rule) => isByNameAlone(rule) && !has(rule.clauses.flat(), 'IF'));
  if (rules.length - bare.length < 2) return [];
  // A sentence's opening words, as in `Site reports need sorting`, only look like somebody who is given work.
  const firm = [
    ...mentions.filter(
      (mention) => mention.start > 0 && isProper(mention) && is(mention.words.at(-1), 'ROLE'),
    ),
    ...listed,
    ...handed.filter(({ looksNamed, start, end }) => looksNamed || start > 0 || end === 1),
  ];
  const isWeak = (name: string): boolean => !firm.some((phrase) => phrase.name === name);
  const strays = mentions.filter(({ name }) => isWeak(name) && bare.some((rule) => rule.name === name));
  // In `Contracts and NDAs? Legal.`, the second name lacks a condition only because the first was taken for one.
  const questioned = strays.filter(({ sentence }) => is(sentence.at(-1), '?'));
  return questioned.length > 0 ? questioned : strays;
}

/** Names alone do not make a router: something must choose among them. */
function isRouting(sentences: Sentence[], { rules, shared }: Draft, found: Destinations): boolean {
  const says = (...patterns: Pattern[]): boolean => sentences.some((sentence) => has(sentence, ...patterns));
  const decided = rules.filter((rule) => !isByNameAlone(rule)).length;
  const handsOver = found.handed.length > 0;
  const sorts = wantsRouting(sentences) || says('ROUTING', 'that/it decides/picks', 'pick by/one/the');
  // `Write a post for Ana and one for Ben` has names too.
  const hasOwnJob = [...shared, sentences[0]?.slice(0, 4) ?? []].some(composes) || says(FORM);

  if (rules.length < 2) {
    const isConditional = rules.some(({ clauses }) => has(clauses.flat(), CONDITION));
    return handsOver && decided === 1 && isConditional && (sorts || !hasOwnJob || says('IF … SEND'));
  }
  if (sorts) return true;
  if (decided < 2) {
    const isRoster =
      says('TEAMS', 'ROLE … ROLE') || (found.listed.length > 2 && says('SEND/MESSAGE/to/ROLE'));
    return (isRoster && !hasOwnJob) || (handsOver && says('or/either/depending/based/whichever'));
  }
  if (handsOver) return !hasOwnJob || decided > 2 || says('IF/otherwise/else/about/go/goes/rest');
  if (rules.some(({ when }) => when === 'otherwise' || isLiteral(when))) return true;
  return (
    !hasOwnJob && (rules.length > 2 || found.listed.length > 1 || found.cued > (says('MESSAGE') ? 0 : 1))
  );
}

function doubtsOf({ name, when, conditions }: Rule): string[] {
  if (when === 'otherwise') return [];
  if (has(conditions.flat(), 'over/under/above/below/than/exceeds/least £/€/$? VALUE')) {
    return [`A rule cannot compare numbers, so ${name} is chosen by its words alone.`];
  }
  if (has(conditions.flat(), 'except', 'NOT DET? about/MATCH/QUOTE', 'QUOTE and DET? QUOTE/HEADING')) {
    return [`A rule cannot hold "not" or "and", so ${name} is chosen when any part of its condition fits.`];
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
