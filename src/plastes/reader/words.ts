import nlp from 'compromise/two';
import { FIXED_WORDS, INFLECTED_WORDS, NOUNS } from './vocabulary.ts';

export interface Word {
  text: string;
  /** The white space before it, so that a run of words gives back the user's own text. */
  space: string;
  /** Its lower-case form, its classes from the vocabulary, and what the tagger and its spelling show. */
  labels: Set<string>;
}

export type Sentence = Word[];

const TOKEN = new RegExp(
  [
    /"[^"\n]{1,80}"|`[^`\n]{1,80}`|\[[^\]\n]{1,40}\]/, // quoted text
    /(?<![\p{L}\d])'[^\n]{1,80}?'(?![\p{L}\d])/u, // the same in single quotes, but not an apostrophe
    /https?:\/\/\S*[\w/]|[\w.+-]*@[\w.-]*\w|#[\w-]+|(?<!\S)\.\w[\w.]*\w/, // an address, a channel or a suffix
    /[-=]{1,2}>|>>|--|w\/|\t/,
    /\p{L}+n't|'(?:s|re|ll|d|ve|m)\b/u,
    /[\p{L}\d]+(?:[-_.&][\p{L}\d]+)*(?:-(?=[\s,]))?/u,
    /\S/,
  ]
    .map((part) => part.source)
    .join('|'),
  'giu',
);
const LIST_MARK = /^\s*(?:[-*•–]|#+|\(?(?:\d{1,2}|[a-z])[.)])\s+/;
/** A list that lost its line ends still has its bullets or numbers. */
const INLINE_BULLET = /(?<=\S) (?=[*•] \S)/;
const INLINE_NUMBER = /(?<=\S) (?=\d[.)] \S)/;
const TABLE_RULE = /^[\s|:=-]*$/;
const TAGS = ['Verb', 'Noun', 'Adjective', 'Adverb', 'Plural', 'PastTense', 'Gerund', 'Value', 'Demonym'];
const CLOSED_CLASSES = Object.keys(FIXED_WORDS);
const fixedClasses = classesByWord(FIXED_WORDS);
const nounClasses = classesByWord(NOUNS);
const inflectedClasses = classesByWord(INFLECTED_WORDS);

/** Cuts text into sentences of labelled words. A line, a list item and a table row each end a sentence. */
export function readSentences(text: string): Sentence[] {
  const plain = text
    .replace(/[‘’]/g, "'")
    .replace(/[“”«»]/g, '"')
    .replaceAll('**', '');
  // Capitals tell nothing in a request that is all capitals.
  const hasCase = /\p{Ll}/u.test(plain);
  return plain
    .split(/\r\n?|\n/)
    .flatMap((line) => line.split(/(?:^| )1[.)] .* 2[.)] /.test(line) ? INLINE_NUMBER : INLINE_BULLET))
    .filter((line) => !TABLE_RULE.test(line))
    .map((line, index, lines) => (isHeading(line, lines[index + 1] ?? '') ? `${line.trimEnd()}:` : line))
    .map((line) => line.replace(LIST_MARK, '').replace(/^\s*\||\|\s*$/g, ''))
    .flatMap((line) => splitSentences(readWords(line.trim(), hasCase)));
}

export function is(word: Word | undefined, ...labels: string[]): boolean {
  return labels.some((label) => word?.labels.has(label));
}

export function textOf(words: Word[]): string {
  return words
    .map((word) => word.space + word.text)
    .join('')
    .trim();
}

export function unquoted(word: Word): string {
  return /^["'`]./.test(word.text) && is(word, 'QUOTE') ? word.text.slice(1, -1) : word.text;
}

/** A word that says something about this request in particular. */
export function isSpecific(word: Word): boolean {
  return (
    is(word, 'OPEN') && !is(word, 'GENERIC', 'EMPTY', 'LIGHT', 'MESSAGE', 'PARTY', 'ROLE', 'SEND', 'ROUTING')
  );
}

/** The word, and what it may be an inflection of. */
function baseForms(word: string): string[] {
  const stem = word.replace(/(?:ed|ing|es)$/, '');
  const plain = [word, word.replace(/s$/, ''), word.replace(/ie[sd]$/, 'y')];
  return stem === word ? plain : [...plain, stem, `${stem}e`, stem.replace(/(.)\1$/, '$1')];
}

/** The vocabulary's classes for a word in lower case. */
export function classesOf(word: string): string[] {
  const forms = baseForms(word);
  return [
    ...(fixedClasses.get(word) ?? []),
    ...(word.endsWith('s') ? forms : [word]).flatMap((form) => nounClasses.get(form) ?? []),
    ...forms.flatMap((form) => inflectedClasses.get(form) ?? []),
  ];
}

/** A few words over a list are its heading, with or without a colon. */
function isHeading(line: string, next: string): boolean {
  const depth = (text: string): number =>
    LIST_MARK.test(text) && !text.startsWith('#') ? 1 + text.search(/\S/) : 0;
  return /^\W*[\p{L}& ]{2,40}$/u.test(line) && (line.startsWith('#') || depth(next) > depth(line));
}

function readWords(line: string, hasCase: boolean): Word[] {
  const tags = tagsByOffset(line);
  let end = 0;
  return [...line.matchAll(TOKEN)].map(({ 0: text, index }) => {
    const space = index > end || index === 0 ? ' ' : '';
    end = index + text.length;
    const labels = text === '/' && space ? ['BREAK'] : labelsOf(text, hasCase);
    return { text, space, labels: new Set([...labels, ...(tags.get(index) ?? [])]) };
  });
}

function labelsOf(text: string, hasCase: boolean): string[] {
  if (/^(["'`]).+\1$|^\[.+\]$/.test(text)) return ['QUOTE', 'OPEN'];
  if (/^https?:|@.|^[#.].|.\.(?:com|org|net|edu|gov|io|co\.\w\w)$/.test(text)) return ['ADDRESS', 'OPEN'];
  // `IT` and `US` are not pronouns.
  if (hasCase && /^(?:IT|US)$/.test(text)) return ['CAPITAL', 'OPEN'];
  const lower = text === 'w/' ? 'with' : text.toLowerCase();
  const labels = [lower, ...classesOf(lower)];
  if (lower.endsWith("n't")) labels.push('NOT');
  if (/[\p{L}\d]/u.test(text) && !labels.some((label) => CLOSED_CLASSES.includes(label))) labels.push('OPEN');
  // Capitals on `IF` and `CONTAINS` are emphasis.
  const isEmphasis = text === text.toUpperCase() && (!labels.includes('OPEN') || labels.includes('MATCH'));
  if (hasCase && /^\p{Lu}/u.test(text) && !isEmphasis) labels.push('CAPITAL');
  if (labels.includes('ROLE') && lower.endsWith('s')) labels.push('TEAMS');
  if (/\w\.(?:md|txt|csv|json|ya?ml|log|html)$/.test(lower)) labels.push('PLACE', 'FILE');
  if (lower.startsWith('non-')) labels.push('NON');
  return labels;
}

function tagsByOffset(line: string): Map<number, string[]> {
  const sentences: { terms: { tags: string[]; text: string; offset: { start: number } }[] }[] = nlp(
    line,
  ).json({
    offset: true,
  });
  const terms = sentences.flatMap((sentence) => sentence.terms).filter((term) => term.text !== '');
  return new Map(
    terms.map(({ offset, tags }) => [
      offset.start,
      tags.filter((tag) => TAGS.includes(tag)).map((tag) => tag.toUpperCase()),
    ]),
  );
}

function splitSentences(words: Word[]): Sentence[] {
  const sentences: Sentence[] = [[]];
  words.forEach((word, index) => {
    sentences.at(-1)?.push(word);
    const isAbbreviation = is(words[index - 1], 'e.g', 'i.e', 'eg', 'dr', 'mr', 'mrs', 'ms', 'vs');
    if (is(word, '.', '!', '?') && !isAbbreviation && words[index + 1]?.space) sentences.push([]);
  });
  return sentences.filter((sentence) => sentence.length > 0);
}

function classesByWord(classes: Record<string, string>): Map<string, string[]> {
  const byWord = new Map<string, string[]>();
  for (const [name, words] of Object.entries(classes)) {
    for (const word of words.split(/[ \n]+/)) byWord.set(word, [...(byWord.get(word) ?? []), name]);
  }
  return byWord;
}
