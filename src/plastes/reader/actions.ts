import { find, has, type Pattern, surrounds, trimTo } from './pattern.ts';
import { is, type Sentence, type Word } from './words.ts';

/** Something that the request wants done, which may take a tool. */
export interface Action {
  verb: Word;
  /** One of `EFFECTS`, when the verb is a known one. */
  effect: string | undefined;
  /** What follows the verb. */
  words: Word[];
  /** The last word of what the verb acts on. */
  object: Word | undefined;
  /** It reaches outside the conversation, so no model can do it unaided. */
  isOutside: boolean;
}

export const EFFECTS: string[] = ['REMOVE', 'CHANGE', 'FETCH', 'ADD'];

/** Where a verb begins a clause of its own. */
const COMMAND: Pattern[] = [
  '^/BREAK/JOIN/DIVIDER/MODAL/to/that/which/please/also/first/next/finally/else/otherwise ADVERB? _',
  'OPEN/it _ DET/all',
  'be/is/are _ to/into/in',
];
/** A second object shares the verb: `create a folder and a file`. */
const SAME_VERB: Pattern = '_ all? DET? OPEN';
/** Things are read with no verb of reading: `for each lead in the CRM`. */
const IMPLIED_FETCH: Pattern[] = ['_ each/every/all', '_ me all'];
const OUTSIDE: Pattern[] = [
  'APP/ADDRESS',
  '^ post/posts/upload/uploads/publish … to',
  'to/in/into/from/on/at/via DET? OPEN? OPEN? PLACE',
  '^ FETCH/REMOVE/CHANGE up? DET? OPEN? PLACE',
  '^ send/sends PRONOUN? DET? OPEN? email/sms/text/notification',
  '^ email/emails/text/texts/notify/notifies/ping DET/me/them/it',
];

export function findActions(sentence: Sentence): Action[] {
  const starts: { at: number; verb: Word; effect: string | undefined; isEcho?: true }[] = [];
  sentence.forEach((word, at) => {
    const isAt = (...patterns: Pattern[]): boolean =>
      surrounds(sentence, { start: at, end: at + 1 }, ...patterns);
    const effect = EFFECTS.find((name) => is(word, name));
    const last = starts.at(-1);
    const isVerb = effect !== undefined || (is(word, 'VERB') && is(word, 'OPEN'));
    if (is(word, 'for', 'give', 'show') && isAt(...IMPLIED_FETCH))
      starts.push({ at, verb: word, effect: 'FETCH' });
    else if (is(word, 'IF') || (isVerb && isAt(...COMMAND))) starts.push({ at, verb: word, effect });
    else if (
      last &&
      is(word, 'and', ',', 'as', 'then') &&
      isAt(SAME_VERB) &&
      !is(sentence[at + 1], ...EFFECTS)
    )
      starts.push({ ...last, at, isEcho: true });
  });
  return starts.flatMap(({ at, verb, effect, isEcho }, index) => {
    if (is(verb, 'IF')) return [];
    // In `find and delete the file`, the first verb has the second one's object.
    const next = has(sentence.slice(at + 1, starts[index + 1]?.at), '^ and/or/, $') ? index + 1 : index;
    const words = sentence.slice((starts[next]?.at ?? at) + 1, starts[next + 1]?.at);
    if (!words.some((word) => is(word, 'OPEN'))) return [];
    const rest = trimTo(words, (word) => is(word, 'OPEN'));
    const object = rest
      .slice(0, find(rest, 'FUNCTION/BREAK/JOIN/PRONOUN/QUOTE/using/called/named', 'retrieved from')?.start)
      .at(-1);
    return {
      verb,
      effect,
      words,
      object,
      isOutside:
        effect !== undefined && (!isEcho || has(words, '^ a/an')) && has([verb, ...words], ...OUTSIDE),
    };
  });
}
