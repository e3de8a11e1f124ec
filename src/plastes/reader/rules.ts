import type { When } from '../../core/agent-config.ts';
import { describeRule, literalsOf } from '../rules.ts';
import { type Branch, readTopics } from './branches.ts';
import { fieldsIn, readLiteral, speaksOfText } from './literals.ts';
import { has, type Pattern } from './pattern.ts';
import type { Sentence, Word } from './words.ts';

export interface Rule extends Branch {
  when: When;
}

/** In a longer list, a word such as `no` or `other` is just one more topic. */
const MANY_TOPICS = 5;
const OTHERWISE: Pattern[] = [
  'otherwise/else/remainder/remaining/remains/default/fallback/neither/none',
  '^/the/EACH/for/BREAK/JOIN other/others',
  'the rest',
  'BE/anything left',
  'NOT BREAK/SEND/it/to/fit/fits/match/matches/sure',
];

const COMPARISON: Pattern = 'over/under/above/below/than/exceeds/least/most £/€/$? VALUE';
const NO_PLAIN_TEST: Pattern[] = [
  'MATCH with? OPEN and/but OPEN/DET/NOT/BE',
  'contains/starts/begins/ends … QUOTE … contains/starts/begins/ends',
  'NOT DET? about/MATCH/QUOTE',
  'is/equals exactly? QUOTE',
];

/** Turns each branch's words into a rule that code can decide. `shared` is the text that is no branch's. */
export function readRules(branches: Branch[], shared: Sentence[]): Rule[] {
  let context = shared.filter(speaksOfText).flat();
  const rules = branches.map((branch): Rule => {
    const when = readWhen(branch, context);
    // In `to A if the subject has X, to B if it has Y`, the first rule's wording holds for the second.
    if (isLiteral(when) && speaksOfText(branch.conditions.flat())) context = branch.conditions.flat();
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

/** Where the rule may say something else than the request does. */
export function doubtsOf(rule: Rule, isBesideLiteral: boolean): string[] {
  const { name, when } = rule;
  const words = rule.conditions.flat();
  if (when === 'otherwise') return [];
  if (isByNameAlone(rule)) return [`The request does not say what ${name} handles, so its name is used.`];
  const so = `so ${name} is chosen by: ${describeRule(when)}.`;
  if (has(words, COMPARISON)) return [`A rule cannot compare numbers, ${so}`];
  if (fieldsIn(words).length > 1 || has(words, ...NO_PLAIN_TEST))
    return [`A rule holds one plain test, ${so}`];
  // `The title contains` names a part that is no known field.
  const namesPart =
    has(words, 'the OPEN contains/includes/starts/ends', 'QUOTE in the') && !has(words, 'the MESSAGE');
  if (namesPart && isLiteral(when) && !when.field) return [`No known field is named, ${so}`];
  const looksExact = has(words, 'QUOTE/ADDRESS') || speaksOfText(words) || isBesideLiteral;
  const isPhrase = literalsOf(when).join('').includes(' ') || has(words, 'OPEN/or OPEN in/at DET');
  const isUnsure = isLiteral(when) ? isPhrase && !has(words, 'QUOTE') : looksExact;
  return isUnsure ? [`It is unclear what exact text is meant, ${so}`] : [];
}

function readWhen({ conditions }: Branch, context: Word[]): When {
  const words = conditions.flat();
  const topics = topicsOf(conditions);
  if (topics.length > MANY_TOPICS && !has(words, 'QUOTE/contains/else/otherwise')) return { about: topics };
  const isDefault = conditions.some((part) => has(part, ...OTHERWISE));
  const literal = readLiteral(words, context);
  if (literal && (!isDefault || has(words, 'QUOTE', 'IF … MATCH'))) return literal;
  return isDefault || (topics.length === 0 && has(words, 'everything/all')) ? 'otherwise' : { about: topics };
}

function topicsOf(conditions: Word[][]): string[] {
  return [...new Set(conditions.flatMap(readTopics))];
}

function withOneDefault(rules: Rule[]): Rule[] {
  // A rule cannot say `does not contain`, but with two branches the other one can say `contains`.
  const negated = rules.find((rule) => isLiteral(rule.when) && isNegated(rule));
  if (negated && rules.length === 2)
    return rules.map((rule) => ({ ...rule, when: rule === negated ? 'otherwise' : negated.when }));
  // Beside literal rules, a lone branch with no condition, or a negative one, takes the rest.
  const open = rules.filter(({ when }) => !isLiteral(when));
  const lone = open.length === 1 && rules.length > 1 ? open : [];
  const fallback =
    lone.find((rule) => isByNameAlone(rule) || has(rule.conditions.flat(), 'NOT')) ??
    rules.findLast(({ when }) => when === 'otherwise');
  return rules.map((rule) => {
    if (rule === fallback) return { ...rule, when: 'otherwise' };
    return rule.when === 'otherwise' ? { ...rule, when: { about: topicsOf(rule.conditions) } } : rule;
  });
}

function isNegated({ conditions }: Branch): boolean {
  // In `…to Sales unless it says X, in which case Legal`, the `unless` is where Legal's own condition begins.
  const words = conditions.flat();
  return has(words, 'NOT DET? MATCH/have/QUOTE') || (has(words, 'unless') && !has(words, 'case/then'));
}
