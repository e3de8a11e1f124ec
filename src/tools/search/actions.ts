// People and APIs have many words for the same few actions.
import { wordsOf } from './word-rank.ts';

const SAME_ACTION = [
  'create make add insert new',
  'retrieve get fetch list find lookup read search query show',
  'update edit modify change',
  'delete remove erase cancel',
  'send post publish notify',
];

const actions = new Map(
  SAME_ACTION.flatMap((group) => wordsOf(group).map((word) => [word, `#${group.split(' ', 1).join('')}`])),
);

/** The action that a stem from `wordsOf` names, in a form that is no word of any text. */
export function actionOf(word: string): string | undefined {
  return actions.get(word);
}

export function isAction(word: string): boolean {
  return word.startsWith('#');
}

/** The words, and then the actions that they name. */
export function withActions(words: string[]): string[] {
  return words.concat(words.map(actionOf).filter((action) => action !== undefined));
}
