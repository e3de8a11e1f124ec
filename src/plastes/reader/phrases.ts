import { has, type Pattern, type Span, surrounds } from './pattern.ts';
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

export function findPhrases(sentence: Sentence): Phrase[] {
  const phrases: Phrase[] = [];
  for (let start = 0; start < sentence.length; start++) {
    if (!isNameWord(sentence, start)) continue;
    const end = endOfPhrase(sentence, start);
    phrases.push(phraseAt(sentence, { start, end }));
    start = end - 1;
  }
  return phrases.filter(couldBeAgent);
}

export function phraseAt(sentence: Sentence, { start, end }: Span): Phrase {
  const words = sentence.slice(start, end);
  const isAcronym = /^\p{Lu}{2,}$/u.test(textOf(words));
  const looksNamed =
    isAcronym || has(words.slice(start === 0 ? 1 : 0), 'CAPITAL') || has(words, 'OPEN ROLE $');
  const text = textOf(words.map((word) => ({ ...word, text: unquoted(word) })));
  const name = titleCase(text.replace(/ (?:team|department|agent|sub-agent|bot)s?$/i, ''));
  return { sentence, start, end, words, name, looksNamed };
}

export function fits(phrase: Phrase, ...patterns: Pattern[]): boolean {
  return surrounds(phrase.sentence, phrase, ...patterns);
}

export function titleCase(text: string): string {
  return text.replace(/(?<=^| )(?!and |of )\p{Ll}/gu, (letter) => letter.toUpperCase());
}

/** Rules out what is never a sub-agent: a literal, a tool's place, the sender, `the right team`, a heading. */
function couldBeAgent(phrase: Phrase): boolean {
  const { words, looksNamed } = phrase;
  if (fits(phrase, '_ PLACE', 'MATCH with? _', 'MATCH with? OPEN or _', 'a/an _ that/which')) return false;
  if (has(words, 'ADDRESS', 'APP/PLACE $', '^ APP', '^ HEADING/MATCH/PARTY/DEMONYM $')) return false;
  if (looksNamed && has(words, 'CAPITAL ROLE? $')) return !has(words, '^ team/agent/HANDLE $');
  return !has(words, 'MESSAGE/PARTY $', '^ GENERIC') && !words.every((word) => is(word, 'ROLE', 'VALUE'));
}

function isNameWord(sentence: Sentence, at: number): boolean {
  const word = sentence[at];
  if (!is(word, 'OPEN')) return false;
  if (is(word, 'CAPITAL') && at > 0) return true;
  if (!is(word, 'SEND', 'HANDLE', 'MATCH', 'LIGHT', 'JUDGE', 'FETCH', 'ROUTING', 'ADVERB')) return true;
  // A verb's spelling is a noun in `the help desk` and in `Dispatch gets…`.
  return surrounds(sentence, at, 'DET _', 'to _ BREAK', '^ _ MODAL/HANDLE/(', 'to _ OPEN BREAK');
}

function endOfPhrase(sentence: Sentence, start: number): number {
  const isTitle = is(sentence[start], 'CAPITAL', 'QUOTE');
  for (let end = start + 1; ; end++) {
    const isNext = (...patterns: Pattern[]): boolean => surrounds(sentence, end, ...patterns);
    const word = sentence[end];
    // `Health and Safety` is one name, except at the end of a list of names.
    const isListEnd = surrounds(sentence, { start, end }, 'between/among/TEAMS BE/:/,? _', 'CAPITAL , _');
    const isAnd = is(word, 'and') && !isListEnd && isNext("_ OPEN BREAK/ROLE/HANDLE/'s/IF");
    if ((isAnd || is(word, '&', 'of')) && isNext('CAPITAL _ CAPITAL')) continue;
    if (is(word, 'CAPITAL') ? isNext('CAPITAL/&/of/and _') && !is(word, 'IF') : is(word, 'ROLE')) continue;
    if (isTitle && /^\d$/.test(word?.text ?? '')) continue;
    const isOver = isNext('ROLE _', '_ DET/EACH') || (isTitle && (start > 0 || is(word, 'VERB')));
    if (isOver || !isNameWord(sentence, end) || is(word, 'CAPITAL', 'QUOTE')) return end;
  }
}
