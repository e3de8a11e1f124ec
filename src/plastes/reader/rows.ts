import { has, type Pattern, type Span } from './pattern.ts';
import { fits, type Phrase, phraseAt } from './phrases.ts';
import { is, type Sentence, type Word } from './words.ts';

const NO_NAME: Pattern[] = ['QUOTE/ADDRESS/APP/TEAMS', '^ HEADING/team $', '^ VALUE/ROUTING', 'MESSAGE $'];

/** The names in `Billing: refunds`, `refunds -> Billing` and tables. Rows with the same mark vote on the side. */
export function findRowNames(sentences: Sentence[]): Phrase[] {
  const rows = sentences.flatMap((sentence) => {
    const kind = has(sentence, 'ARROW') ? 'ARROW' : 'DIVIDER';
    return sentence.flatMap((mark, at) => {
      if (!is(mark, kind)) return [];
      const next = sentence.findIndex((word, index) => index > at && isEdge(word));
      const left = sideAt(sentence, { start: sentence.slice(0, at).findLastIndex(isEdge) + 1, end: at });
      const right = sideAt(sentence, { start: at + 1, end: next < 0 ? sentence.length : next });
      // An arrow points at the name, and a colon follows it.
      const lean = (kind === 'ARROW' ? -1 : 0.75) + likeness(left) - likeness(right);
      return { mark: mark.text, left, right, lean };
    });
  });
  return rows.flatMap(({ mark, left, right }) => {
    const isLeft = rows.reduce((sum, row) => sum + (row.mark === mark ? row.lean : 0), 0) > 0;
    const isFallback = right && fits(right, 'else/otherwise/other/others/rest/default DIVIDER DET? _');
    return (isLeft && !isFallback ? left : right) ?? [];
  });
}

function isEdge(word: Word): boolean {
  return is(word, 'BREAK', 'DIVIDER', 'ARROW');
}

function sideAt(sentence: Sentence, span: Span): Phrase | undefined {
  const start = span.start + (is(sentence[span.start], 'DET', 'to') ? 1 : 0);
  const words = sentence.slice(start, span.end);
  const isName = has(words, '^ OPEN OPEN? and/&/of? OPEN? OPEN? $') && !has(words, ...NO_NAME);
  return isName ? phraseAt(sentence, { start, end: span.end }) : undefined;
}

function likeness(side: Phrase | undefined): number {
  if (!side) return 0;
  const looks = side.looksNamed ? 1.5 : has(side.words, 'CAPITAL') ? 0.5 : 0;
  return looks + (fits(side, ', _', '_ ,') ? 0.5 : 1.5);
}
