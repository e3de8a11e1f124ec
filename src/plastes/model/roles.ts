import type { RequiredSubAgent } from '../analysis.ts';
import { labelled, oneOf, type Ask, type SmallQuestion } from './ask.ts';
import { isNamedIn, isPlace } from './fidelity.ts';

export const ROLES: SmallQuestion = {
  system:
    'Each message asks for several AI agents to work on one input. List them in order, one per line, each with what it does. Copy the names from the message.',
  examples: [
    [
      'Get opinions on a slogan from a lawyer and from a designer, who should look at length too.',
      'lawyer: Judges the legal risks of the slogan.\ndesigner: Judges how the slogan would look, and its length.',
    ],
    [
      'A researcher collects facts, then a writer drafts 200 words.',
      'researcher: Collects the facts on the subject.\nwriter: Drafts 200 words from those facts.',
    ],
  ],
  answerTokens: 300,
};

export const ORDER: SmallQuestion = {
  system:
    'Each message names several AI agents. Say whether one of them is chosen for each input, or all work on it independently, or all sequentially.',
  examples: [
    ['Get opinions on a slogan from a lawyer and from a designer.', 'independently'],
    ['I have a Curator and a Guide. Pick the one that suits each visitor.', 'chosen'],
    ['A researcher collects facts, which a writer turns into 200 words.', 'sequentially'],
  ],
  answerTokens: 4,
};

export async function askOrder(ask: Ask, words: string): Promise<'panel' | 'sequence' | undefined> {
  const order = oneOf(await ask(ORDER, words), ['independently', 'sequentially']);
  return order && (order === 'independently' ? 'panel' : 'sequence');
}

/** A panel's members or a sequence's stages. The reader's stand unless the model finds at least as many. */
export async function findRoles(
  ask: Ask,
  words: string,
  read: RequiredSubAgent[],
  least = 2,
): Promise<RequiredSubAgent[]> {
  const said = labelled(await ask(ROLES, words))
    .filter(({ label }) => label.split(' ').some((word) => isNamedIn(words, word)) && !isPlace(words, label))
    .map(({ label, text }) => ({ name: label, description: text, expected_behavior: text }));
  return said.length >= Math.max(least, read.length) ? said : read;
}
