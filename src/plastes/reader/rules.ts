import type { When } from '../../core/agent-config.ts';
import type { Branch } from './branches.ts';
import { readLiteral, setsLiteralContext } from './literals.ts';
import { has, type Pattern } from './pattern.ts';
import { readTopics } from './topics.ts';
import type { Sentence, Word } from './words.ts';

export interface Rule extends Branch {
  when: When;
}

const MANY_TOPICS = 5;

/** Ways to say: whatever the other rules leave. */
const OTHERWISE: Pattern[] = [
  'otherwise/else/remainder/remaining/remains/default/defaults/fallback/catch-all/catchall/neither/none/nowhere/leftover/leftovers',
  '^/the/all/any/every/for/BREAK/JOIN other/others',
  'the rest',
  'fall/falls back/outside',
  'failing that/both/all/those',
  "'s/is/anything left",
  'unclear/ambiguous/unsure/unmatched/doubt/NON MESSAGE/ones/BREAK/SEND/BE',
  'NOT BE? sure/fit/fits/match/matches/matched/covered/tell/clear/obvious/place/placed/listed',
  'NOT one/any of',
  'no/nobody/nothing code/keyword/prefix/tag/fits/matches/applies',
  'NOT BREAK/SEND/it',
];

/** Turns each branch's words into a rule that code can decide. `shared` is the text that is no branch's. */
export function readRules(branches: Branch[], shared: Sentence[]): Rule[] {
  let context = shared.filter(setsLiteralContext).flat();
  const rules = branches.map((branch): Rule => {
    const when = readWhen(branch, context);
    // In `to A if the subject has X, to B if it has Y`, the first rule's wording holds for the second.
    const words = branch.conditions.flat();
    if (isLiteral(when) && setsLiteralContext(words)) context = [...words, ...context];
    return { ...branch, when };
  });
  return withOneDefault(rules);
}

export function isLiteral(when: When): boolean {
  return when !== 'otherwise' && when.about === undefined;
}

/** The request gives it no condition, so only its name says what it handles. */
export function isByNameAlone({ when }: Rule): boolean {
  return when !== 'otherwise' && when.about?.length === 0;
}

function readWhen({ conditions }: Branch, context: Word[]): When {
  const words = conditions.flat();
  const topics = topicsOf(conditions);
  // In a long list, a word such as `no` or `other` is just one more topic.
  const cues = topics.length > MANY_TOPICS ? ['else/otherwise', 'the rest'] : OTHERWISE;
  const isDefault = conditions.some((part) => has(part, ...cues));
  const literal =
    topics.length > MANY_TOPICS && !has(words, 'QUOTE/contains') ? undefined : readLiteral(words, context);
  if (literal && (!isDefault || has(words, 'QUOTE'))) return literal;
  return isDefault || (topics.length === 0 && has(words, 'everything/all')) ? 'otherwise' : { about: topics };
}

function topicsOf(conditions: Word[][]): string[] {
  return [...new Set(conditions.flatMap(readTopics))];
}

function withOneDefault(rules: Rule[]): Rule[] {
  // A rule cannot say `does not contain`, but with two branches the other one can say `contains`.
  const negated = rules.find((rule) => isLiteral(rule.when) && isNegated(rule));
  if (negated && rules.length === 2) {
    return rules.map((rule) => ({ ...rule, when: rule === negated ? 'otherwise' : negated.when }));
  }
  // Beside literal rules, a lone branch with no condition, or a negative one, takes the rest.
  const [open, ...more] = rules.filter(({ when }) => !isLiteral(when));
  const takesRest =
    open &&
    more.length === 0 &&
    rules.length > 1 &&
    (isByNameAlone(open) || has(open.conditions.flat(), 'NOT'));
  const fallback = takesRest ? open : rules.findLast(({ when }) => when === 'otherwise');
  return rules.map((rule) => {
    if (rule === fallback) return { ...rule, when: 'otherwise' };
    return rule.when === 'otherwise' ? { ...rule, when: { about: topicsOf(rule.conditions) } } : rule;
  });
}

function isNegated({ clauses, conditions }: Branch): boolean {
  // In `…to Sales unless it says X, in which case Legal`, the `unless` is where Legal's own condition begins.
  const isException =
    has(clauses.flat(), 'unless') && !has(clauses.flat(), 'which/that case', 'unless … then');
  return isException || has(conditions.flat(), 'NOT DET? MATCH/have/QUOTE');
}
