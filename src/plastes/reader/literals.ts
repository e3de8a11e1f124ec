import type { Condition } from '../../core/agent-config.ts';
import { find, has, type Pattern, splitAt, surrounds, trimTo } from './pattern.ts';
import { is, isSpecific, textOf, unquoted, type Word } from './words.ts';

const FIELDS: Record<string, Pattern[]> = {
  subject: ['subject/subjects'],
  from: ['sender/senders', 'from address/field/header/line', 'from PRONOUN/DET? at/domain? ADDRESS'],
  to: ['addressed/sent to ADDRESS', 'recipient'],
  body: ['body'],
};
const TESTS: Record<string, Pattern[]> = {
  starts_with: ['start/starts/starting/begin/begins/beginning/prefix/prefixed', 'first word'],
  ends_with: ['end/ends/ending with/in/QUOTE/ADDRESS', 'the end', 'suffix'],
  contains: ['MATCH', 'in it/them', 'anywhere'],
};
/** What comes just before a literal that has no quotation marks, the surest first. */
const OPENINGS: Pattern[] = [
  'DET/MATCH/FUNCTION/exact word/words/phrase/keyword/keywords/prefix',
  'start/starts/starting/begin/begins/beginning/end/ends/ending with/in',
  'contain/contains/containing',
  'subject/body/sender line? includes/mentions/says/has/is',
];
const FIELD_NAME: Pattern = 'DET _ field/header/key';
const CLOSING: Pattern = 'anywhere/then/PRONOUN/MODAL/BE/SEND/DET/to/in/at/ARROW/DIVIDER/./;/)';

/** The parts of a message that the words name. */
export function fieldsIn(words: Word[]): string[] {
  const named = words.filter((word, at) => is(word, 'OPEN') && surrounds(words, at, FIELD_NAME));
  return [...new Set([...keysIn(FIELDS, words), ...named.map((word) => unquoted(word))])];
}

/** Whether the words say where or how to look for a literal, as `Check the subject` and a table's header do. */
export function speaksOfText(words: Word[]): boolean {
  return fieldsIn(words).length > 0 || has(words, 'contain/contains/containing/keyword/exact', 'MATCH with');
}

/** A rule about exact text. What `words` leave unsaid is taken from `context`. */
export function readLiteral(words: Word[], context: Word[]): Condition | undefined {
  const values = quotedValues(words) ?? bareValues(words, context);
  if (values.length === 0) return undefined;
  const isOwn = fieldsIn(words).length > 0 || has(words, 'anywhere', 'MESSAGE contains/mentions');
  const [field, ...more] = fieldsIn(isOwn ? words : context);
  const [test = 'contains'] = [...keysIn(TESTS, words), ...keysIn(TESTS, context)];
  return { ...(field && more.length === 0 && { field }), [test]: values.length === 1 ? values[0] : values };
}

function keysIn(table: Record<string, Pattern[]>, words: Word[]): string[] {
  return Object.entries(table).flatMap(([key, patterns]) => (has(words, ...patterns) ? key : []));
}

/** Quoted text is a literal, unless it is an example. So is an address, where a field or a test is named. */
function quotedValues(words: Word[]): string[] | undefined {
  if (has(words, 'like/e.g ,/:? QUOTE', 'such as QUOTE')) return undefined;
  const kinds = speaksOfText(words) || has(words, 'MATCH') ? ['QUOTE', 'ADDRESS'] : ['QUOTE'];
  const values = words.filter((word, at) => is(word, ...kinds) && !surrounds(words, at, FIELD_NAME));
  return values.length > 0 ? values.map(unquoted) : undefined;
}

function bareValues(words: Word[], context: Word[]): string[] {
  const opening = OPENINGS.map((pattern) => find(words, pattern)).find(Boolean);
  const rest = words.slice(opening?.end);
  // `Contains a complaint` is about meaning.
  if (has(words, 'about', 'NOT MATCH it') || is(rest[0], 'a', 'an')) return [];
  // After a rule with quotation marks, a bare condition is not exact text by that rule's wording.
  if (!opening && (!has(context, 'contains/keyword/exact') || has(context, 'QUOTE'))) {
    // `invoice in the subject`, `mentions SKU`
    const isValue = (word: Word, at: number): boolean =>
      surrounds(words, at, '_ BE? in/at DET subject/body/start/end', 'has/have/with _ in it/them') ||
      (has(words, 'MATCH') && !is(word, 'MATCH') && /^[\p{Lu}\d_-]{2,}$/u.test(word.text));
    return words.filter((word, at) => isSpecific(word) && isValue(word, at)).map(unquoted);
  }
  const length = 1 + (find(rest.slice(1), CLOSING)?.start ?? rest.length);
  return splitAt(rest.slice(0, length), ',', 'either', 'or', 'and', '/')
    .map((value) => textOf(trimTo(value, (word) => is(word, 'OPEN', 'FUNCTION', 'NOT'))))
    .filter((value) => value !== '');
}
