// Whether a request says what its one agent is to do.
import { isSpecific, readSentences } from '../reader/words.ts';
import type { Ask, SmallQuestion } from './ask.ts';
import { shareIn } from './fidelity.ts';

export const WORK: SmallQuestion = {
  system:
    'Each message is a request for an AI agent. Copy the few words that name the specific work it must do. Wishes, qualities, background and references to things that you cannot see are not work. If no specific work is named, write: not stated',
  examples: [
    [
      'I always forget what to cook, so it would be lovely to get three recipes from a list of leftovers.',
      'get three recipes from a list of leftovers',
    ],
    [
      'We run three gyms and want to use AI at last. It has to be smart, cheap and safe, and save us all time.',
      'not stated',
    ],
    ['Pass incoming things on to the right people, following our usual policy.', 'not stated'],
    ['Receipts are to be checked for a missing date.', 'checked for a missing date'],
    ['Build me a bot that takes the data and processes it, same as the other one.', 'not stated'],
  ],
  answerTokens: 14,
};

/**
 * The request's own words for its work; `null` when it names none; `undefined` when the model gives no usable
 * answer. A small model copies words far better than it classifies, so it is not asked whether the request is clear.
 */
export async function askWork(ask: Ask, words: string): Promise<string | null | undefined> {
  const [work = ''] = await ask(WORK, words);
  if (/^\W*not stated/i.test(work)) return null;
  if (work === '' || shareIn(words, work) < 2 / 3) return undefined;
  return readSentences(work).flat().filter(isSpecific).length > 1 ? work : null;
}
