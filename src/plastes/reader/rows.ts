import { has, type Span, surrounds } from './pattern.ts';
import { couldBeAgent, fits, type Phrase, phraseAt } from './phrases.ts';
import { is, type Sentence, type Word } from './words.ts';

/** Two sides around a mark, as in `Billing: refunds` or `refunds -> Billing`. A side that cannot be a name is absent. */
interface Row {
  mark: string;
  left?: Phrase;
  right?: Phrase;
  /** Above zero when the name seems to be on the left. */
  lean: number;
}

const MAX_SIDE_WORDS = 4;

/** The names in lists and tables. Either side may hold them, so rows with the same mark vote on which. */
export function findRowNames(sentences: Sentence[], answers: Sentence[]): Phrase[] {
  const rows = sentences.flatMap((sentence) => readRows(sentence, answers.includes(sentence)));
  return rows.flatMap((row) => {
    const alike = rows.filter(({ mark }) => mark === row.mark);
    const isLeft = alike.reduce((sum, { lean }) => sum + lean, 0) > 0;
    const isFallback =
      row.right && fits(row.right, 'else/otherwise/other/others/rest/default/fallback DIVIDER/ARROW DET? _');
    const [chosen, other] = isLeft && !isFallback ? [row.left, row.right] : [row.right, row.left];
    // In a long list, even a word such as `work` is a name.
    const isInList =
      alike.length > 2 &&
      chosen !== undefined &&
      !has(chosen.words, 'HEADING/APP/TEAMS/handles', 'ROLE/MESSAGE $');
    if (chosen && (isInList || couldBeAgent(chosen))) return chosen;
    return other?.looksNamed && couldBeAgent(other) ? other : [];
  });
}

function readRows(sentence: Sentence, isAnswer: boolean): Row[] {
  const mark = has(sentence, 'ARROW') ? 'ARROW' : 'DIVIDER';
  const isEdge = (word: Word): boolean => is(word, 'BREAK', 'DIVIDER', 'ARROW');
  return sentence.flatMap((word, at) => {
    if (!is(word, mark)) return [];
    const after = sentence.slice(at + 1);
    const edge = after.findIndex(isEdge);
    // In `a -> b and c -> d`, the next row begins at `and`.
    const length =
      is(after[edge], mark) && has(after.slice(0, edge), 'and')
        ? after.findIndex((next) => is(next, 'and'))
        : edge;
    const left = sideAt(sentence, { start: sentence.slice(0, at).findLastIndex(isEdge) + 1, end: at });
    const right = sideAt(sentence, { start: at + 1, end: length < 0 ? sentence.length : at + 1 + length });
    // An arrow points at the name, a colon follows it, and an answer was asked for with the name first.
    const habit = mark === 'ARROW' ? -1 : isAnswer ? 3 : 0.25;
    return { mark: word.text, left, right, lean: habit + likeness(left) - likeness(right) };
  });
}

function sideAt(sentence: Sentence, { start, end }: Span): Phrase | undefined {
  const first = sentence.slice(start, end).findIndex((word) => !is(word, 'DET', 'to', 'for', 'and'));
  const words = sentence.slice(start + first, end);
  if (first < 0 || words.length > MAX_SIDE_WORDS) return undefined;
  const isNamePart = (word: Word, at: number): boolean =>
    (is(word, 'OPEN') && !is(word, 'QUOTE', 'ADDRESS')) ||
    (is(word, 'CAPITAL') && words.length > 1 && words.every((other) => is(other, 'CAPITAL'))) ||
    (surrounds(words, { start: at, end: at + 1 }, 'OPEN _ OPEN') && is(word, 'and', '&', 'of', "'s")) ||
    (is(word, 'it') && at === 0);
  return words.every(isNamePart) ? phraseAt(sentence, { start: start + first, end }) : undefined;
}

function likeness(side: Phrase | undefined): number {
  if (!side) return 0;
  const isListItem = fits(side, ', _', '_ ,') || (!side.looksNamed && has(side.words, 'and'));
  return (isListItem ? 0.5 : 1.5) + (side.looksNamed ? 1 : 0) + (is(side.words[0], 'CAPITAL') ? 0.5 : 0);
}
