// Random text seldom gets past a parser's first check, so most inputs are realistic ones with a few edits.
import fc from 'fast-check';

const MARKS = [
  ...' \t\n\r"\'`\\/{}[]()<>,;:=#*&|!?%@$._-+0a'.split(''),
  ...'${ ${A:- ``` --- <!-- %zz =?utf-8?b? \\u0000 \\ud800 \0 \x1B[ \xA0 \u2028 \uFEFF \uD800 \uDC00 😀 İ ｜'.split(
    ' ',
  ),
];
const WORDS = [
  ...'__proto__ constructor prototype toString valueOf hasOwnProperty length'.split(' '),
  ...'0 -1 1e308 1e999 NaN 9007199254740993 99999999999999999999 0000-00-00 9999-12-31T23:59:60Z'.split(' '),
];
/** Each is both JSON and YAML. */
const VALUES = [
  ...WORDS.map((word) => `"${word}"`),
  ...'null true 1e308 -1e308 0.5 "" "\\u0000" "\\ud800" "%" "#" [] {} [null] [[]] [{}]'.split(' '),
  '{"toString": 1, "valueOf": 1}',
  '[{"toString": 1, "valueOf": 1}]',
  '{"__proto__": {"polluted": true}}',
  '{"constructor": {"prototype": {"polluted": true}}}',
];
/** Enough to overflow the stack. */
const DEEP = 20_000;
const TOO_DEEP = [`${'['.repeat(DEEP)}${']'.repeat(DEEP)}`, `${'{"a":'.repeat(DEEP)}1${'}'.repeat(DEEP)}`];

const CHARACTER = /[^]/g;
const WORD = /\w+/g;
const LINE = /.*\n/g;
const VALUE = /(?<=[:[,-] ?)(?:"[^"\n]{0,200}"|\[[^[\]]{0,200}\]|\{[^{}]{0,200}\}|\w[\w ./-]*)/g;

type Change = (part: string) => string;

/** Changes one match of the pattern, or the end of a text that has none. */
function edit(pattern: RegExp, change: fc.Arbitrary<Change>): fc.Arbitrary<Change> {
  return fc.tuple(fc.nat(), change).map(([pick, changed]) => (text) => {
    const matches = [...text.matchAll(pattern)];
    const { 0: part, index } = matches[pick % matches.length] ?? { 0: '', index: text.length };
    return text.slice(0, index) + changed(part) + text.slice(index + part.length);
  });
}

const replaceBy = (texts: string[]) => fc.constantFrom(...texts).map((text) => () => text);
const marks = fc.array(fc.constantFrom(...MARKS), { minLength: 1, maxLength: 3 }).map((all) => all.join(''));
const insert = (texts: fc.Arbitrary<string>) => texts.map((text) => (part: string) => part + text);

const smallEdit = fc.oneof(
  edit(CHARACTER, insert(marks)),
  edit(CHARACTER, replaceBy(['', ...MARKS])),
  edit(WORD, replaceBy(WORDS)),
  edit(VALUE, replaceBy(VALUES)),
  edit(
    LINE,
    fc.constantFrom<Change[]>(
      () => '',
      (line) => line + line,
      (line) => `  ${line}`,
    ),
  ),
  fc.nat(2000).map((length) => (text: string) => text.slice(0, length)),
);

function largeEdit(long: number): fc.Arbitrary<Change> {
  const lengthen: Change = (part) => ''.padEnd(long, part);
  return fc.oneof(
    edit(/\W|\b\w/g, insert(marks.map(lengthen))),
    edit(/\W/g, fc.constant(lengthen)),
    edit(/\w+\W{0,2}/g, fc.constant(lengthen)),
    edit(LINE, fc.constant(lengthen)),
    edit(VALUE, replaceBy(TOO_DEEP)),
  );
}

/** `long` is the length to which a part of the text may be repeated. */
export function inputsLike(seeds: string[], long: number): fc.Arbitrary<string> {
  const mutated = (last: fc.Arbitrary<Change>) =>
    fc
      .tuple(fc.constantFrom(...seeds), fc.array(smallEdit, { maxLength: 3 }), last)
      .map(([seed, edits, final]) => [...edits, final].reduce((text, change) => change(text), seed));
  return fc.oneof(
    { weight: 16, arbitrary: mutated(smallEdit) },
    { weight: 1, arbitrary: mutated(largeEdit(long)) },
    { weight: 1, arbitrary: fc.string({ unit: fc.constantFrom(...MARKS, ...WORDS), size: 'medium' }) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary', size: 'medium' }) },
    { weight: 1, arbitrary: fc.json() },
  );
}
