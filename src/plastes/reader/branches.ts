import type { Destinations } from './destinations.ts';
import { find, has, type Pattern } from './pattern.ts';
import { fits, type Phrase } from './phrases.ts';
import { readTopics } from './topics.ts';
import { is, isSpecific, type Sentence, type Word } from './words.ts';

/** A destination, with the parts of the request that speak of it. */
export interface Branch {
  name: string;
  /** Each as written, with the name in it. */
  clauses: Word[][];
  /** The same without the name: what the message must be like. */
  conditions: Word[][];
}

const LEADS: Pattern[] = [
  '_ for/if/when/whenever/DIVIDER/ARROW/HANDLE/MODAL/BE/know/about/anything/everything/all/any',
  '^/BREAK/JOIN/DIVIDER/let/the/give/send _ OPEN OPEN/DET/FUNCTION',
  '_ to HANDLE',
  '_ VERB OPEN/DET',
];
const TRAILS: Pattern[] = ['ARROW DET? _', "BE DET? _ 's", '_ BE/MODAL to? be? OPEN? PRONOUN? ./;/$'];
const INTRODUCTION: Pattern[] = ['decide/out/tell/see if', 'knows/so/sure that'];
const AFTERTHOUGHT: Pattern[] = [
  ', but',
  ') ,? MODAL/VERB/and/each',
  'and/then also? ADD/COMPOSE/CHANGE DET/PRONOUN/each/every',
];

/** Shares the request's words out among the destinations. Mentions of one name make one branch. */
export function findBranches(sentences: Sentence[], { mentions, listed }: Destinations): Branch[] {
  const branches: Branch[] = [];
  const isFree = (sentence: Sentence | undefined): sentence is Sentence =>
    sentence !== undefined && !mentions.some((mention) => mention.sentence === sentence);

  mentions.forEach((mention, index) => {
    const { sentence } = mention;
    const before = sentence.slice(
      cutBetween(mentions[index - 1], mention) ?? startOfFirst(mention),
      mention.start,
    );
    const after = sentence.slice(mention.end, cutBetween(mention, mentions[index + 1]) ?? endOfLast(mention));
    const clauses = [[...before, ...mention.words, ...after]];
    // What follows `is Billing's` is a word such as `job`, and no topic.
    const conditions = listed.includes(mention)
      ? []
      : [before, has(after, "^ 's OPEN BREAK/JOIN") ? [] : after];

    const position = sentences.indexOf(sentence);
    const previous = sentences[position - 1];
    const saysNothing = readTopics([...before, ...after]).length === 0;
    const following = sentences.slice(position + 1);
    const borrowed: Sentence[] = [];
    if (
      saysNothing &&
      has(sentence.slice(mention.end), '^ :? $') &&
      before.length <= 1 &&
      !is(previous?.at(-1), '?')
    ) {
      // A heading, with its topics on the lines below.
      const next = following.findIndex((line) => !isFree(line));
      borrowed.push(...following.slice(0, next < 0 ? undefined : next));
    } else if (
      saysNothing &&
      !listed.includes(mention) &&
      isFree(previous) &&
      pointsBack(previous, [...before, ...after])
    ) {
      borrowed.push(previous);
    }

    let branch = branches.find(({ name }) => isSameName(name, mention.name));
    if (!branch) branches.push((branch = { name: mention.name, clauses: [], conditions: [] }));
    branch.clauses.push(...borrowed, ...clauses);
    branch.conditions.push(...borrowed, ...conditions);
  });
  return branches;
}

/** `Refunds? Billing.` and `Check for X. If so, Billing.` leave the condition in the sentence before. */
function pointsBack(previous: Sentence, words: Word[]): boolean {
  if (has(words, 'otherwise/else/rest/neither/none/other/others/NOT/NON')) return false;
  const refers =
    has(words, 'so/yes/does/matches/match/those/these/them/that/they/it') && !has(words, 'QUOTE');
  return refers || is(previous.at(-1), '?');
}

/** `Billing` and `Billing Desk` are one; `Sales` and `Sales Ledger` are two. */
function isSameName(a: string, b: string): boolean {
  const core = (name: string): string => name.toLowerCase().replace(/ (?:desk|office|staff|queue)$/, '');
  return core(a) === core(b);
}

/** Skips the introduction in `We run a shop and split mail between Sales (…)` and `Sort mail: refunds to…`. */
function startOfFirst(mention: Phrase): number {
  const before = mention.sentence.slice(0, mention.start);
  const sendsTopic = has(before, 'SEND OPEN … to') && !is(mention.sentence[mention.end], 'IF');
  const saysMore = readTopics(mention.sentence.slice(mention.end)).length > 0;
  if (leadsItsCondition(mention) && saysMore && !has(before, 'IF/about') && !sendsTopic) return mention.start;
  const colon = before.slice(0, -2).findLastIndex((word) => is(word, 'DIVIDER'));
  const verb = before.findLastIndex(
    (word, at) => is(word, 'SEND') && is(before[at - 1], 'and', 'that', 'which'),
  );
  const start = Math.max(colon + 1, verb, find(before, ...INTRODUCTION)?.end ?? 0);
  return before.slice(start).some(isSpecific) && !has(before.slice(0, Math.max(start - 1, 0)), 'IF/MATCH')
    ? start
    : 0;
}

/** Leaves out a further step, as in `…to Sales, and log each one`. */
function endOfLast({ sentence, end }: Phrase): number {
  const step = find(sentence.slice(end), ...AFTERTHOUGHT);
  return step ? end + step.start : sentence.length;
}

/** Where one destination's words end and the next one's begin, if they share a sentence. */
function cutBetween(first: Phrase | undefined, second: Phrase | undefined): number | undefined {
  if (!first || first.sentence !== second?.sentence) return undefined;
  const gap = first.sentence.slice(first.end, second.start);
  const firm = find(gap, ';', 'unless/except/but/while/whereas', ', and? IF');
  if (!leadsItsCondition(first))
    return first.end + (find(gap, 'BREAK/JOIN/|/unless/except/otherwise/else')?.start ?? 0);
  if (is(gap[0], '(')) return first.end + (find(gap, ')')?.end ?? 0);
  if (firm && firm.start > 0) return first.end + firm.start;
  const comma = find(gap, ', and? DET? $');
  if (comma) return first.end + comma.start;
  const lastJoint = gap.findLastIndex((word) => is(word, ',', 'JOIN', 'otherwise', 'else'));
  if (leadsItsCondition(second)) return lastJoint < 0 ? second.start : first.end + lastJoint;
  return first.end + (find(gap, ', JOIN')?.start ?? Math.max(lastJoint, 0));
}

/** `Billing for refunds` and `Billing handles refunds`, as against `refunds go to Billing`. */
function leadsItsCondition(mention: Phrase): boolean {
  if (fits(mention, '_ (', '_ ,? who/which', '^/between/a/an _ , for/if/when')) return true;
  return fits(mention, ...LEADS) && !fits(mention, ...TRAILS);
}
