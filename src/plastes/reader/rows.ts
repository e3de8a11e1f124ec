import { has, surrounds } from './pattern.ts';
import type { Phrase } from './phrases.ts';
import { is, type Sentence } from './words.ts';

/** Two sides around a mark, as in `Billing: refunds` or `refunds -> Billing`. A side is absent unless it is one phrase. */
interface Row {
  mark: string;
  left?: Phrase;
  right?: Phrase;
  /** Above zero when the name seems to be on the left. */
  lean: number;
}

/** The names in lists and tables. Either side may hold them, so rows with the same mark vote on which. */
export function findRowNames(phrases: Phrase[], answers: Sentence[]): Phrase[] {
  const sentences = new Set(phrases.map((phrase) => phrase.sentence));
  const rows = [...sentences].flatMap((sentence) =>
    readRows(
      sentence,
      phrases.filter((phrase) => phrase.sentence === sentence),
      answers.includes(sentence),
    ),
  );
  return rows.flatMap((row) => {
    const vote = rows.filter(({ mark }) => mark === row.mark).reduce((sum, { lean }) => sum + lean, 0);
    const [chosen, other] = vote > 0 ? [row.left, row.right] : [row.right, row.left];
    const isFallback =
      other === row.right &&
      other !== undefined &&
      surrounds(
        other.sentence,
        other,
        'else/otherwise/other/others/rest/default/fallback … DIVIDER/ARROW DET? _',
      );
    if (isFallback) return other;
    return chosen ?? (other?.looksNamed ? other : []);
  });
}

function readRows(sentence: Sentence, phrases: Phrase[], isAnswer: boolean): Row[] {
  return sentence.flatMap((word, at) => {
    if (!is(word, has(sentence, 'ARROW') ? 'ARROW' : 'DIVIDER')) return [];
    const left = phrases.find(
      (phrase) => phrase.end === at && surrounds(sentence, phrase, '^/BREAK/DIVIDER to/for? DET? _'),
    );
    const right = phrases.find(
      (phrase) =>
        phrase.start === at + (is(sentence[at + 1], 'DET') ? 2 : 1) &&
        surrounds(sentence, phrase, '_ BREAK/|'),
    );
    // An arrow points at the name, a colon follows it, and an answer was asked for with the name first.
    const habit = is(word, 'ARROW') ? -1 : isAnswer ? 3 : 0.25;
    return { mark: word.text, left, right, lean: habit + likeness(left) - likeness(right) };
  });
}

function likeness(side: Phrase | undefined): number {
  if (!side) return 0;
  const isListItem = surrounds(side.sentence, side, ', _', '_ ,');
  return (isListItem ? 0.5 : 1.5) + (side.looksNamed ? 1 : 0) + (is(side.words[0], 'CAPITAL') ? 0.5 : 0);
}
