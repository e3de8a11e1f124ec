import nlp from 'compromise/two';
import { CLOSED_CLASSES, OPEN_CLASSES } from './vocabulary.ts';

export interface Word {
  text: string;
  /** The white space before it, so that a run of words gives back the user's own text. */
  space: string;
  /** Its lower-case form, its classes, and what the tagger and its spelling show. `OPEN` is any content word. */
  labels: Set<string>;
}

export type Sentence = Word[];

type Tagged = { terms: { tags: string[]; text: string; offset: { start: number } }[] }[];

const TOKEN_KINDS = [
  /"[^"\n]{1,200}"|`[^`\n]{1,200}`|\[[^\]\n]{1,40}\]/, // quoted text
  /(?<![\p{L}\d])'[^\n]{1,80}?'(?![\p{L}\d])/u, // the same in single quotes, but not an apostrophe
  /https?:\/\/\S*[\w/]|[\w.+-]*@[\w.-]*\w|#[\w-]+|(?<!\S)\.\w[\w.]*\w/, // an address, a channel or a suffix
  /[-=]{1,2}>|--|\t|\p{L}+n't|'(?:s|re|ll|d|ve|m)\b/u,
  /[\p{L}\d]+(?:[-_.&][\p{L}\d]+)*(?:-(?=[\s,]))?|\S/u,
];
const TOKEN = new RegExp(TOKEN_KINDS.map(({ source }) => source).join('|'), 'giu');
const LIST_MARK = /^\s*(?:[-*•–]|#+|\(?(?:\d{1,2}|[a-z])[.)])\s+/;
const TAGS = ['Verb', 'Noun', 'Adverb', 'Gerund', 'Value', 'Demonym'];
const closedClassesOf = lookUpIn(CLOSED_CLASSES);
const openClassesOf = lookUpIn(OPEN_CLASSES);

/** Cuts text into sentences of labelled words. A line, a list item and a table row each end a sentence. */
export function readSentences(text: string): Sentence[] {
  const plain = text.replace(/[‘’]/g, "'").replace(/[“”«»]/g, '"');
  return plain
    .replaceAll('**', '')
    .split(/\r\n?|\n| (?=[*•] \S)/)
    .filter((line) => !/^[\s|:=-]*$/.test(line))
    .map((line) => line.replace(/^#+ .*\w$/, '$&:').replace(LIST_MARK, ''))
    .flatMap((line) => splitSentences(readWords(line.replace(/^\s*\||\|\s*$/g, '').trim())));
}

export function is(word: Word | undefined, ...labels: string[]): boolean {
  return labels.some((label) => word?.labels.has(label));
}

export function textOf(words: Word[]): string {
  return words.reduce((text, word) => text + word.space + word.text, '').trim();
}

/** For a message to the user. */
export function quote(words: Word[]): string {
  return `"${textOf(words).replace(/^[,;]?\s*(?:and\s+)?/, '')}"`;
}

export function unquoted(word: Word): string {
  return /^["'`]./.test(word.text) && is(word, 'QUOTE') ? word.text.slice(1, -1) : word.text;
}

/** A word that says something about this request in particular. */
export function isSpecific(word: Word): boolean {
  return is(word, 'OPEN') && !is(word, 'GENERIC', 'LIGHT', 'MESSAGE', 'PARTY', 'ROLE', 'SEND', 'ROUTING');
}

/** The classes of a word in lower case, and of whatever it may be an inflection of. */
export function classesOf(word: string): string[] {
  const stem = word.replace(/(?:ed|ing|es)$/, '');
  const stems = stem === word ? [] : [stem, `${stem}e`, stem.replace(/(.)\1$/, '$1')];
  return [word, word.replace(/s$/, ''), word.replace(/ie[sd]$/, 'y'), ...stems].flatMap(openClassesOf);
}

function readWords(line: string): Word[] {
  const terms = (nlp(line).json({ offset: true }) as Tagged).flatMap((sentence) => sentence.terms);
  const tagsAt = new Map(terms.filter(({ text }) => text).map(({ offset, tags }) => [offset.start, tags]));
  return [...line.matchAll(TOKEN)].map(({ 0: text, index }) => {
    const tags = TAGS.filter((tag) => tagsAt.get(index)?.includes(tag)).map((tag) => tag.toUpperCase());
    const space = /\S/.test(line.charAt(index - 1)) ? '' : ' ';
    return { text, space, labels: new Set([...labelsOf(text), ...tags]) };
  });
}

function labelsOf(text: string): string[] {
  if (/^(["'`]).+\1$|^\[.+\]$/.test(text)) return ['QUOTE', 'OPEN'];
  if (/^https?:|@.|^[#.].|.\.(?:com|org|net|edu|gov|io|co\.\w\w)$/.test(text)) return ['ADDRESS', 'OPEN'];
  if (text === 'IT' || text === 'US') return ['CAPITAL', 'OPEN'];
  const lower = text.toLowerCase();
  const closed = /n't$|(?:do|does|is|has)nt$/.test(lower) ? ['NOT'] : closedClassesOf(lower);
  const labels = [lower, ...closed, ...classesOf(lower)];
  if (/[\p{L}\d]/u.test(text) && closed.length === 0) labels.push('OPEN');
  // Capitals on `IF` and `CONTAINS` are emphasis.
  const isEmphasis = text === text.toUpperCase() && (closed.length > 0 || lower === 'contains');
  if (/^\p{Lu}/u.test(text) && !isEmphasis) labels.push('CAPITAL');
  if (/[^s]s$/.test(lower)) labels.push('S', ...(labels.includes('ROLE') ? ['TEAMS'] : []));
  if (/..[^e]ed$|^sent$/.test(lower)) labels.push('PARTICIPLE');
  if (/\w\.(?:md|txt|csv|json|ya?ml|log|html)$/.test(lower)) labels.push('PLACE', 'FILE');
  return labels;
}

function splitSentences(words: Word[]): Sentence[] {
  const sentences: Sentence[] = [[]];
  words.forEach((word, index) => {
    sentences.at(-1)?.push(word);
    const isAbbreviation = is(words[index - 1], 'e.g', 'i.e', 'dr', 'mr', 'mrs', 'ms', 'vs');
    if (is(word, '.', '!', '?') && !isAbbreviation && words[index + 1]?.space) sentences.push([]);
  });
  return sentences.filter((sentence) => sentence.length > 0);
}

function lookUpIn(classes: Record<string, string>): (word: string) => string[] {
  const lists = Object.entries(classes).map(([name, words]) => ({ name, words: words.split(/[ \n]+/) }));
  return (word) => lists.filter(({ words }) => words.includes(word)).map(({ name }) => name);
}
