import type { Condition } from '../../core/agent-config.ts';
import { find, has, type Pattern, splitAt, surrounds, trimTo } from './pattern.ts';
import { is, textOf, unquoted, type Word } from './words.ts';

const FIELDS: Record<string, Pattern[]> = {
  subject: ['subject/subjects', 'email/emails/mail … title/titles/titled', 'title of DET? email/mail'],
  from: ['sender/senders/domain', 'from address/field/header/line', 'from … address/ADDRESS'],
  to: ['addressed/sent to ADDRESS', 'recipient'],
  body: ['body'],
};

const TESTS: Record<string, Pattern[]> = {
  starts_with: ['start/starts/starting/begin/begins/beginning/prefix/prefixed', 'the front', 'first word'],
  ends_with: ['end/ends/ending/finishes with/in', 'the end', 'suffix'],
  contains: ['MATCH', 'in it/them', 'anywhere'],
};

/** Each comes just before a literal that has no quotation marks. */
const OPENINGS: Pattern[][] = [
  ['^/DET/MATCH/FUNCTION/IF/exact word/words/phrase/keyword/keywords/prefix/code'],
  ['contains/contain/containing', 'starts/start/starting/begins/begin/beginning/ends/ending with/in'],
];
/** The same, once a field has shown that the rule is about exact text. */
const FIELD_OPENING: Pattern = 'includes/include/mentions/says/has/have/with';
const CLOSINGS: Pattern[] = [
  'anywhere/then/it/they/MODAL/BE/to/ARROW/DIVIDER/./;/)/appears/shows',
  'in/at DET/it',
  'SEND PRONOUN/to/in/with',
  ', PRONOUN/DET/SEND',
];
const HOW_TO_LOOK: Pattern = 'contains/keyword/keywords/prefix/prefixed/exact/starting/beginning/ending';

/** Whether the words say where or how to look for a literal, as `Check the subject` and a table's header do. */
export function setsLiteralContext(words: Word[]): boolean {
  return firstIn(FIELDS, words) !== undefined || has(words, HOW_TO_LOOK);
}

/** A rule about exact text. What `words` leave unsaid is taken from `context`. */
export function readLiteral(words: Word[], context: Word[]): Condition | undefined {
  const values = quotedValues(words, context) ?? bareValues(words, context);
  if (values.length === 0) return undefined;
  const isAnywhere = has(
    words,
    'subject or/and DET? body',
    'body or DET? subject',
    'anywhere in DET MESSAGE',
  );
  const field = isAnywhere ? undefined : (firstIn(FIELDS, words) ?? firstIn(FIELDS, context));
  const test = firstIn(TESTS, words) ?? firstIn(TESTS, context) ?? 'contains';
  return { ...(field && { field }), [test]: values.length === 1 ? values[0] : values };
}

function firstIn(table: Record<string, Pattern[]>, words: Word[]): string | undefined {
  return Object.entries(table).find(([, patterns]) => has(words, ...patterns))?.[0];
}

/** Quoted text is a literal, unless it is an example. So is an address that a message comes from or is sent to. */
function quotedValues(words: Word[], context: Word[]): string[] | undefined {
  const isExample = has(words, 'like/e.g/eg/asking/asks ,/:? QUOTE', 'such as QUOTE');
  const kinds = [
    ...(isExample ? [] : ['QUOTE']),
    ...(setsLiteralContext([...words, ...context]) ? ['ADDRESS'] : []),
  ];
  const values = words.filter((word) => is(word, ...kinds)).map(unquoted);
  return values.length > 0 ? values : undefined;
}

function bareValues(words: Word[], context: Word[]): string[] {
  if (has(words, 'about')) return [];
  const hasField = firstIn(FIELDS, [...words, ...context]) !== undefined;
  const openings = hasField ? [...OPENINGS, [FIELD_OPENING]] : OPENINGS;
  const opening = openings.map((patterns) => find(words, ...patterns)).find((span) => span !== undefined);
  const rest = words.slice(opening?.end ?? 0);
  // `Contains a complaint` is about meaning.
  if (is(rest[0], 'a', 'an')) return [];
  if (!opening && !has(context, 'contains/keyword/keywords/starts/begins/exact')) {
    // `URGENT in the subject`, `mentions SKU`
    const isValue = (word: Word, at: number): boolean =>
      surrounds(words, { start: at, end: at + 1 }, '_ in/at DET subject/title/start/end/beginning') ||
      (has(words, 'MATCH', 'in it') && /^[\p{Lu}\d_-]{2,}$/u.test(word.text));
    return words
      .filter((word, at) => is(word, 'OPEN') && !is(word, 'MATCH') && isValue(word, at))
      .map(unquoted);
  }
  const close = find(rest, ...CLOSINGS);
  return splitAt(rest.slice(0, close?.start), (word) => is(word, ',', 'or', 'and', '/'))
    .map((value) => textOf(trimTo(value, (word) => is(word, 'OPEN'))))
    .filter((value) => value !== '');
}
