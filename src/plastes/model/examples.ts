// Inputs to test an agent with. The model sees the request alone, never the rules or the steps made from it.
import type { ExampleCase, RequiredSubAgent } from '../analysis.ts';
import { topicsOf } from '../rules.ts';
import { labelled, type Ask, type SmallQuestion } from './ask.ts';
import { isSameRecipient } from './recipients.ts';

export const MESSAGES: SmallQuestion = {
  system:
    'Each message asks for items to be handed on. For each name after it, invent one short, realistic item that must go there. Use any quoted text exactly, and otherwise your own words.',
  examples: [
    [
      'Mail with "VIP" in the subject is for the Concierge, repairs for the Engineer, the rest for the Porter.\nNames: Concierge, Engineer, Porter',
      'Concierge: Our VIP guest lands at noon\nEngineer: The shower in room 12 only runs cold\nPorter: When does the museum open?',
    ],
  ],
  answerTokens: 400,
};

export const NEAR_MISS: SmallQuestion = {
  system:
    'Each message asks for items to be handed on. Invent one short item that must go to the first name, though it mentions in passing something of the second.',
  examples: [
    [
      'Baggage deals with suitcases, Ticketing with changes.\nFor: Baggage\nNot for: Ticketing',
      'My new flight was fine, but my suitcase never came out and I need it back.',
    ],
  ],
  answerTokens: 60,
};

export const INPUT: SmallQuestion = {
  system:
    'Each message is a request for an AI agent. Invent one short, realistic input that the agent could be given.',
  examples: [
    ['Give me three recipes for my leftovers.', 'Half a cabbage, two eggs and some cold rice.'],
    [
      'Find the total on each receipt and email it to Kim.',
      'Corner Cafe, 3 May. Soup 6.50, tea 2.00. Total 8.50.',
    ],
  ],
  answerTokens: 120,
};

const unquoted = (text: string): string => text.replace(/^["“]([^"“”]*)["”]$/, '$1');

/** A paraphrase for each recipient, and a near miss between two topics. Code makes those of literal rules. */
export async function askMessages(
  ask: Ask,
  words: string,
  recipients: Pick<RequiredSubAgent, 'name' | 'when'>[],
): Promise<ExampleCase[]> {
  const lines = labelled(
    await ask(MESSAGES, `${words}\nNames: ${recipients.map(({ name }) => name).join(', ')}`),
  );
  const cases = recipients.flatMap(({ name }) => {
    const line = lines.find(({ label }) => isSameRecipient(label, name));
    return line ? { input: unquoted(line.text), delegates_to: name } : [];
  });
  const [one, other] = recipients.filter(({ when }) => !when || topicsOf(when).length > 0);
  if (!one || !other || cases.length === 0) return cases;
  const [nearMiss] = await ask(NEAR_MISS, `${words}\nFor: ${one.name}\nNot for: ${other.name}`);
  return nearMiss ? [...cases, { input: unquoted(nearMiss), delegates_to: one.name }] : cases;
}

export async function askInput(ask: Ask, words: string): Promise<ExampleCase[]> {
  const input = unquoted((await ask(INPUT, words)).join('\n'));
  return input ? [{ input }] : [];
}
