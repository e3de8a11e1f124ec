import { type Pattern, type Span, surrounds } from './pattern.ts';
import { is, type Sentence, textOf, unquoted, type Word } from './words.ts';

/** A run of words that could be somebody's name. */
export interface Phrase extends Span {
  sentence: Sentence;
  words: Word[];
  /** As a title, without a last word such as `team`. */
  name: string;
  /** It has capitals that its place does not explain, or it ends in a word such as `team`. */
  looksNamed: boolean;
}

const MAX_NAME_WORDS = 5;
/** Last words that add nothing to a name. */
const BARE_ROLE = /^(?:(?:team|department|dept|agent|sub-?agent|bot|folk|guy)s?|people)$/i;

export function findPhrases(sentence: Sentence): Phrase[] {
  const phrases: Phrase[] = [];
  for (let start = 0; start < sentence.length; start++) {
    if (!isNameWord(sentence, start)) continue;
    const end = endOfPhrase(sentence, start);
    phrases.push(phraseAt(sentence, { start, end }));
    start = end - 1;
  }
  return phrases;
}

export function phraseAt(sentence: Sentence, { start, end }: Span): Phrase {
  const words = sentence.slice(start, end);
  const head = words.at(-1);
  const looksNamed =
    words.some((word, index) => is(word, 'CAPITAL') && start + index > 0) ||
    /^\p{Lu}\S*\p{Lu}\S*$/u.test(textOf(words)) ||
    (words.length > 1 && is(head, 'ROLE') && !is(head, 'people', 'person'));
  return { sentence, start, end, words, name: nameOf(words), looksNamed };
}

/** It has a capital that its place does not explain. */
export function isProper({ words, looksNamed }: Phrase): boolean {
  return looksNamed && is(words[0], 'CAPITAL');
}

export function fits(phrase: Phrase, ...patterns: Pattern[]): boolean {
  return surrounds(phrase.sentence, phrase, ...patterns);
}

/** Rules out what is never a sub-agent: a tool's place, the sender, `the right team`, a form's heading. */
export function couldBeAgent(phrase: Phrase): boolean {
  const { words } = phrase;
  const head = words.at(-1);
  const isTitle = phrase.looksNamed && is(head, 'CAPITAL');
  if (words.length > MAX_NAME_WORDS || words.some((word) => is(word, 'ADDRESS'))) return false;
  if (
    fits(
      phrase,
      '_ PLACE BREAK/JOIN/IF/FUNCTION',
      'MATCH with/either? _',
      'MATCH with? CAPITAL or/and _',
      'either QUOTE or _',
    )
  )
    return false;
  if (words.some((word) => is(word, 'APP')) && !is(head, 'team', 'agent', 'specialist', 'expert'))
    return false;
  if (is(head, 'PLACE', 'PARTY'))
    return isTitle && (is(head, 'board') || (is(head, 'PARTY') && words.length > 1));
  if (is(head, 'MESSAGE') && !isTitle) return false;
  if (words.length === 1 && is(head, 'ROLE'))
    return is(head, 'manager', 'office') || (isTitle && is(head, 'people'));
  if (words.length === 1 && is(head, 'HEADING', 'MATCH', 'handles', 'former', 'latter')) return false;
  if (isTitle) return !/^(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?$/.test(phrase.name);
  return is(words[0], 'people') || !words.every((word) => is(word, 'ROLE', 'MATCH', 'VALUE', 'EMPTY'));
}

/** `editor`, `analyst`, `accountant`: by its ending, somebody who does a job. */
export function isPerson(word: Word | undefined): boolean {
  return /\w{3}(?:er|or|ist|yst|ant|ian)$|critic$/i.test(word?.text ?? '');
}

export function titleCase(text: string): string {
  return text.replace(/(?<=^| )(?!and |of )\p{Ll}/gu, (letter) => letter.toUpperCase());
}

function isNameWord(sentence: Sentence, at: number): boolean {
  const word = sentence[at];
  const isAt = (...patterns: Pattern[]): boolean =>
    surrounds(sentence, { start: at, end: at + 1 }, ...patterns);
  if (is(word, 'it')) return isAt('to/for/thats/ARROW DET? _ OPEN BREAK/JOIN', 'go/goes to _ BREAK');
  if (is(word, 'first', 'back', 'last')) return at > 0 && is(word, 'CAPITAL') && isAt('_ CAPITAL');
  if (!is(word, 'OPEN') || is(word, 'create', 'make', 'let')) return false;
  if (is(word, 'CAPITAL') && at > 0 && !is(sentence[at - 1], 'DIVIDER')) return true;
  if (is(word, 'ADVERB') && word?.text.endsWith('ly') && !is(word, 'CAPITAL')) return false;
  if (!is(word, 'SEND', 'HANDLE', 'MATCH', 'use', 'ask', 'tell', 'means', 'notify', 'reach')) return true;
  // A cue's verb is a noun in `the help desk` and in `Dispatch: late drivers`.
  if (is(word, 'CAPITAL') && isAt('^/DIVIDER _ IF/for/(/BREAK')) return !is(word, 'see', 'look', 'go');
  const isCommand = isAt('^ _ CAPITAL OPEN? for/know/if/when/DET/PRONOUN/HANDLE/about/all/any');
  return isAt('DET _', 'to/ARROW/DIVIDER _ BREAK', '^ _ DIVIDER/MODAL/CAPITAL/handles/gets') && !isCommand;
}

function endOfPhrase(sentence: Sentence, start: number): number {
  const isName = is(sentence[start], 'CAPITAL', 'QUOTE') && start > 0;
  let end = start + 1;
  while (end < sentence.length) {
    const [last, word] = [sentence[end - 1], sentence[end]];
    if (isLink(sentence, start, end)) end += 2;
    else if (
      is(last, 'CAPITAL') &&
      (is(word, 'CAPITAL') || /^\d$/.test(word?.text ?? '')) &&
      !is(word, 'IF', 'JOIN', 'else')
    )
      end++;
    else if (
      isName &&
      is(word, 'NOUN') &&
      isNameWord(sentence, end) &&
      !is(word, 'PLURAL', 'MESSAGE', 'PLACE') &&
      surrounds(sentence, { start, end: end + 1 }, 'to/by DET? _ BREAK', 'DET _ BREAK/JOIN')
    )
      end++;
    else if (!isNameWord(sentence, end) || is(word, 'CAPITAL', 'QUOTE')) break;
    else if (is(word, 'ROLE')) end++;
    else if (is(last, 'CAPITAL') && is(word, 'VERB') && (end > 1 || is(sentence[2], 'OPEN'))) break;
    else if (
      isPerson(last) &&
      is(sentence[start - 1], 'a', 'an', 'the') &&
      (word?.text.endsWith('s') || is(sentence[end + 1], 'DET', 'each', 'every'))
    )
      break;
    else if (
      isName ||
      (is(last, 'ROLE') && end > start + 1) ||
      (is(word, 'VERB') && is(sentence[end + 1], 'DET', 'PRONOUN'))
    )
      break;
    else end++;
  }
  return end;
}

/** Whether a small word joins two halves of one name, as in `Health and Safety`, and not two names. */
function isLink(sentence: Sentence, start: number, at: number): boolean {
  const [left, link, right] = [sentence[at - 1], sentence[at], sentence[at + 1]];
  if (is(link, '&')) return is(right, 'OPEN');
  if (is(link, 'of') && surrounds(sentence, { start, end: at + 2 }, 'to/then _ ./$'))
    return is(right, 'OPEN');
  if (!is(left, 'CAPITAL') || !is(right, 'CAPITAL') || !is(right, 'OPEN')) return false;
  if (!is(link, 'and')) return is(link, 'of', "'s") || (is(link, 'in') && is(sentence[at + 2], '('));
  const span = { start, end: at + 2 };
  if (surrounds(sentence, span, 'between/among/have/TEAMS/inboxes BE/:/,? _', "CAPITAL 's? , _"))
    return false;
  return surrounds(sentence, span, "_ CAPITAL? BREAK/ROLE/IF/DIVIDER/'s", '^/BREAK DET? _', '_ JOIN');
}

function nameOf(words: Word[]): string {
  const kept = words.length > 1 && BARE_ROLE.test(textOf(words.slice(-1))) ? words.slice(0, -1) : words;
  return titleCase(textOf(kept.map((word) => ({ ...word, text: unquoted(word) }))));
}
