import type { Condition, When } from '../../core/agent-config.ts';
import type { Branch } from './branches.ts';
import { find, has, type Pattern, splitAt, trimTo } from './pattern.ts';
import { is, type Sentence, textOf, unquoted, type Word } from './words.ts';

export interface Rule {
  branch: Branch;
  when: When;
}

type Test = 'contains' | 'starts_with' | 'ends_with';

const OTHERWISE: Pattern[] = [
  'otherwise/else/remainder/remaining/default/defaults/fallback/catch-all/catchall/neither/leftover/leftovers/unsure/unmatched/miscellaneous',
  '^/the/all/any/every/for/BREAK/JOIN other/others',
  'the rest',
  '^/BREAK/JOIN NON SEND/BE/MODAL',
  'unclear/ambiguous MESSAGE/ones/BREAK/SEND',
  'fall/falls back',
  'failing that',
  'left over',
  "what/whatever 's/is left",
  'in doubt',
  'none of',
  'NOT sure/fit/fits/match/matches/matched/covered/tell/clear/obvious/place/listed',
  'NOT one/any of',
  'if it/they/there? BE/do/does? NOT BREAK/SEND',
  '^ no/not BREAK',
];

const FIELDS: [field: string, ...cues: Pattern[]][] = [
  ['subject', 'subject/subjects/title/titles/titled/headed'],
  [
    'from',
    'sender/senders/domain',
    'from DET? ADDRESS',
    'from address/field/header/line',
    'from … address/ADDRESS',
  ],
  ['to', 'addressed/sent to ADDRESS', 'recipient'],
];

/** Words of a condition that are about the routing, and not about the topic. */
const ROUTING_WORDS = [
  'SEND',
  'HANDLE',
  'MESSAGE',
  'PARTY',
  'ROLE',
  'ROUTING',
  'MATCH',
  'ADVERB',
  'related',
  'relating',
  'ask',
  'asks',
  'asking',
  'use',
  'let',
  'know',
  'reach',
  'job',
  'charge',
  'care',
  'means',
  'notified',
  'create',
];

/** Turns each branch's words into a rule that code can decide. `preamble` is the text that is no branch's. */
export function readRules(branches: Branch[], preamble: Sentence[]): Rule[] {
  // `Look at the subject.` and a table's header hold for each rule, as does an earlier rule's wording.
  let context = preamble
    .filter((sentence) => fieldOf(sentence) ?? has(sentence, 'contains/keyword/keywords'))
    .flat();
  const rules = branches.map((branch): Rule => {
    const words = branch.conditions.flat();
    const literal = readLiteral(words, context);
    if (literal && (fieldOf(words) ?? has(words, 'MATCH')))
      context = [...words, ...(fieldOf(words) ? [] : context)];
    const isDefault = branch.conditions.some((part) => has(part, ...OTHERWISE));
    if (literal && !(isDefault && !has(words, 'QUOTE'))) return { branch, when: literal };
    const topics = branch.conditions.flatMap(readTopics);
    if (isDefault || (topics.length === 0 && has(words, 'everything/all')))
      return { branch, when: 'otherwise' };
    return { branch, when: { about: [...new Set(topics)] } };
  });
  return settleDefault(rules);
}

function settleDefault(rules: Rule[]): Rule[] {
  const isLiteral = ({ when }: Rule): boolean => when !== 'otherwise' && !when.about;
  // Rules cannot say `does not contain`, but with two branches the other one can say `contains`.
  const negated = rules.find((rule) => isLiteral(rule) && isNegated(rule.branch));
  if (negated && rules.length === 2) {
    return rules.map((rule) => ({ ...rule, when: rule === negated ? 'otherwise' : negated.when }));
  }
  // Beside literal rules, one branch with no rule takes the rest.
  const open = rules.filter((rule) => !isLiteral(rule));
  const [only] = open;
  if (
    rules.length > 1 &&
    open.length === 1 &&
    only &&
    only.when !== 'otherwise' &&
    only.when.about?.length === 0
  )
    only.when = 'otherwise';
  return rules;
}

function isNegated({ clauses, conditions }: Branch): boolean {
  // In `…to Sales unless it says X, in which case Legal`, the `unless` is where Legal's own condition begins.
  const isException =
    has(clauses.flat(), 'unless') && !has(clauses.flat(), 'which/that case', 'unless … then');
  return isException || has(conditions.flat(), 'NOT DET? MATCH/have/QUOTE');
}

function readLiteral(words: Word[], context: Word[]): Condition | undefined {
  const values = literalValues(words, context);
  if (values.length === 0) return undefined;
  const field = has(words, 'body/anywhere') ? undefined : (fieldOf(words) ?? fieldOf(context));
  const test = testOf(words) ?? testOf(context) ?? 'contains';
  // A sender's header may end in `>` or start with a name, so only `contains` is safe there.
  return {
    ...(field && { field }),
    [field === 'from' ? 'contains' : test]: values.length === 1 ? values[0] : values,
  };
}

function literalValues(words: Word[], context: Word[]): string[] {
  const isLiteral = fieldOf(words) !== undefined || has(words, 'MATCH', 'in it');
  const topics = readTopics(words.filter((word) => !is(word, 'QUOTE')));
  const quoted = words.filter((word) => is(word, 'QUOTE'));
  if (quoted.length > 0 && (isLiteral || context.length > 0 || topics.length === 0))
    return quoted.map(unquoted);
  const addresses = words.filter((word) => is(word, 'ADDRESS'));
  if (addresses.length > 0 && isLiteral) return addresses.map(unquoted);

  // `P1 in the subject`
  const placed = find(words, 'OPEN in/at DET? subject/title/it/start/end/beginning');
  const code = words.filter(
    (word, at) =>
      (at === placed?.start && !is(word, 'MATCH')) || (isLiteral && /^[\p{Lu}\d_-]{2,}$/u.test(word.text)),
  );
  if (code.length > 0 && !has(words, 'word/words/phrase/contains/has/have/with/includes'))
    return code.map(unquoted);

  const opening =
    find(words, 'word/words/phrase/keyword/keywords/prefix') ??
    find(
      words,
      'contains/contain/containing',
      'starts/start/starting/begins/begin/beginning/ends/ending with/in',
    ) ??
    (fieldOf([...words, ...context]) ? find(words, 'includes/include/mentions/says') : undefined) ??
    (fieldOf(words) ? find(words, 'has/have/with/is') : undefined);
  const rest = words.slice(opening?.end ?? 0);
  if (opening ? is(rest[0], 'a', 'an') : !has(context, 'contains/keyword/keywords/starts/begins')) return [];
  const close = find(
    rest,
    'in/at DET/it',
    'anywhere/then/it/they/MODAL/BE/SEND/to/ARROW/DIVIDER/./;',
    ', PRONOUN/DET',
  );
  return splitAt(rest.slice(0, close?.start), (word) => is(word, ',', 'or', 'and', '/'))
    .map((value) => textOf(trimTo(value, (word) => is(word, 'OPEN'))))
    .filter((value) => value !== '');
}

function fieldOf(words: Word[]): string | undefined {
  return FIELDS.find(([, ...cues]) => has(words, ...cues))?.[0];
}

function testOf(words: Word[]): Test | undefined {
  if (has(words, 'start/starts/starting/begin/begins/beginning/prefix/prefixed', 'opens/opening with'))
    return 'starts_with';
  if (has(words, 'end/ends/ending/finishes with/in', 'the end', 'suffix')) return 'ends_with';
  return has(words, 'MATCH', 'in it') ? 'contains' : undefined;
}

/** The items of a list, each without the grammar around it. */
export function readTopics(words: Word[]): string[] {
  // What comes before `about` or a colon only leads up to the topics.
  const lead = find(words, 'about/regarding/concerning OPEN/DET', ': OPEN', 'whether');
  const isTopical = (word: Word): boolean =>
    is(word, 'OPEN') &&
    (!is(word, ...ROUTING_WORDS) ||
      (is(word, 'problem', 'problems', 'issues', 'tickets') &&
        is(words[words.indexOf(word) - 1], 'ADJECTIVE', 'NOUN') &&
        is(words[words.indexOf(word) - 1], 'OPEN')));
  const start = lead && words.slice(lead.start).some(isTopical) ? lead.start : 0;
  return splitAt(words.slice(start), (word) => is(word, 'BREAK', 'JOIN', 'DIVIDER', 'ARROW', '/'))
    .map((item) =>
      textOf(
        trimTo(
          item.slice(0, find(item, 'MODAL/BE be? PASTTENSE by/with/before', 'MODAL be')?.start),
          isTopical,
        ),
      ).replaceAll('_', ' '),
    )
    .filter((topic) => topic !== '');
}
