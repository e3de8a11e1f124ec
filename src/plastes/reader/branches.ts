import type { Destinations } from './destinations.ts';
import { find, has, splitAt, trimTo } from './pattern.ts';
import { fits, type Phrase } from './phrases.ts';
import { is, type Sentence, textOf, type Word } from './words.ts';

/** A destination, with the parts of the request that speak of it. */
export interface Branch {
  name: string;
  /** Each as written, with the name in it. */
  clauses: Word[][];
  /** The same without the name: what the message must be like. */
  conditions: Word[][];
}

const GRAMMAR = ['SEND', 'HANDLE', 'MESSAGE', 'PARTY', 'ROLE', 'ROUTING', 'MATCH', 'LIGHT'];

/** Shares the request's words out among the destinations. Mentions of one name make one branch. */
export function findBranches(sentences: Sentence[], found: Destinations, stepWords: Word[]): Branch[] {
  const { mentions, listed } = found;
  const branches = new Map<string, Branch>();
  const isTaken = (sentence: Sentence): boolean => mentions.some((mention) => mention.sentence === sentence);
  mentions.forEach((mention, index) => {
    const { sentence, name, start, end } = mention;
    const branch = branches.get(name) ?? { name, clauses: [], conditions: [] };
    branches.set(name, branch);
    const before = sentence.slice(cutBetween(mentions[index - 1], mention) ?? startOfFirst(mention), start);
    const after = sentence.slice(end, cutBetween(mention, mentions[index + 1]));
    branch.clauses.push([...before, ...mention.words, ...after]);
    if (listed.includes(mention)) return;

    // A heading has its topics on the lines below. `If so, Billing` has its condition in the sentence before.
    const at = sentences.indexOf(sentence);
    const next = sentences.findIndex((line, position) => position > at && isTaken(line));
    const below = fits(mention, '^ _ :? $') ? sentences.slice(at + 1, next < 0 ? undefined : next) : [];
    const above = sentences.slice(at - 1, at).filter((line) => pointsBack([...before, ...after], line));
    const borrowed = [...above, ...below].filter((line) => !isTaken(line));
    branch.clauses.push(...borrowed);
    // What is to be done with a message says nothing of which messages, unless nothing else does.
    const parts = [...borrowed, before, after];
    const withoutSteps = parts.map((part) => part.filter((word) => !stepWords.includes(word)));
    branch.conditions.push(...(has(withoutSteps.flat(), 'OPEN/otherwise/else/rest') ? withoutSteps : parts));
  });
  return [...branches.values()];
}

/** The items of a list, each in the user's words but without the grammar around it. */
export function readTopics(words: Word[]): string[] {
  // After a colon or in brackets, items are topics as they stand, even `transfer` or `help`.
  const isList = is(words[0], 'DIVIDER', '(');
  const isKept = (word: Word): boolean => isList || (is(word, 'OPEN') && !is(word, ...GRAMMAR));
  const list = words.slice(isList ? 0 : find(words, 'about/regarding/concerning OPEN/DET')?.start);
  return splitAt(list, 'BREAK', 'JOIN', 'DIVIDER', 'ARROW', '/')
    .map((item) => textOf(trimTo(item, isKept)).replaceAll('_', ' '))
    .filter((topic) => topic !== '');
}

function pointsBack(words: Word[], previous: Sentence): boolean {
  const saysNothing =
    readTopics(words).length === 0 && !has(words, 'otherwise/else/rest/neither/none/other/others/NOT');
  return saysNothing && (has(words, 'so/yes/does/those/these/them/that/they/it') || has(previous, '? $'));
}

/** Skips the introduction in `We run a shop, and Sales gets…` and `Sort mail: refunds to…`. */
function startOfFirst(mention: Phrase): number {
  const before = mention.sentence.slice(0, mention.start);
  if (has(before, 'IF/MATCH/QUOTE/about/otherwise/else', 'SEND OPEN … to', 'OPEN go/goes')) return 0;
  if (leadsItsCondition(mention) && has(mention.sentence.slice(mention.end), 'OPEN')) return mention.start;
  return before.slice(0, -2).findLastIndex((word) => is(word, 'DIVIDER')) + 1;
}

/** Where one destination's words end and the next one's begin, if they share a sentence. */
function cutBetween(first: Phrase | undefined, second: Phrase | undefined): number | undefined {
  if (!first || first.sentence !== second?.sentence) return undefined;
  const gap = first.sentence.slice(first.end, second.start);
  const firm = find(gap, ';/unless/except/but/while/whereas/otherwise/else', ', and? IF')?.start;
  if (!leadsItsCondition(first)) return first.end + (firm ?? find(gap, 'BREAK/JOIN')?.start ?? 0);
  if (is(gap[0], '(')) return first.end + (find(gap, ')')?.end ?? 0);
  const lastJoint = gap.findLastIndex((word) => is(word, ',', 'JOIN'));
  return first.end + (firm ?? (lastJoint < 0 ? gap.length : lastJoint));
}

/** `Billing for refunds` and `Billing handles refunds`, as against `refunds go to Billing`. */
function leadsItsCondition(mention: Phrase): boolean {
  if (fits(mention, 'ARROW DET? _', '_ MODAL/BE? to? OPEN? FUNCTION? it/them BREAK')) return false;
  return fits(mention, '_ (/for/if/when/DIVIDER/OPEN/MODAL/BE/EACH/PRONOUN/DET/does', '_ , who/which');
}
