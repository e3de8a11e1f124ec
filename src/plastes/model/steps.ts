import { labelled, type Ask, type SmallQuestion } from './ask.ts';
import { lostSentences, shareIn } from './fidelity.ts';

export const STEPS: SmallQuestion = {
  system:
    "Each message is a request for an AI agent. Write the agent's name, its job, and its instruction as short commands, in the request's language. Keep every step, name, number and quoted word, and add nothing.",
  examples: [
    [
      'I always forget what to cook, so could I give it my leftovers and get 3 recipes? Nothing with nuts.',
      'Name: Leftover Chef\nJob: Suggests recipes for a list of leftovers.\n1. Suggest 3 recipes that use the leftovers you are given.\n2. Use no nuts.',
    ],
  ],
  answerTokens: 500,
};

export interface Job {
  name?: string;
  description?: string;
  steps: string[];
  /** The user's own sentences, which the steps had lost, and now end with. */
  restored: string[];
}

/** `undefined` when the model's steps are not those of the request. */
export async function askJob(ask: Ask, words: string, own: string[]): Promise<Job | undefined> {
  const lines = await ask(STEPS, words);
  const [name, description] = ['Name', 'Job'].map(
    (wanted) => labelled(lines).find(({ label }) => label === wanted)?.text,
  );
  const steps = lines.filter((line) => !/^(?:(?:Name|Job):|\w+:$)/.test(line));
  if (steps.length === 0 || shareIn(words, steps.join(' ')) < 1 / 3) return undefined;
  const restored = lostSentences(own.join('\n'), [name, ...steps].join('\n'));
  return { name, description, steps: [...steps, ...restored], restored };
}
