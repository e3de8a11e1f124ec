import { cosine, type Embed } from '../../core/model.ts';

// Two poles. A request that names a job lies nearer the second, whatever its subject.
const VAGUE = [
  'Build me an agent.',
  'I need an AI assistant for my company.',
  'Automate our processes and make us more efficient.',
  'Just set up whatever you think is best.',
  'Help me with my work, I am not sure where to start.',
  'Do it like the other one, only better.',
  'Handle the messages and deal with them properly.',
  'We are a small business and very busy, and we need some help.',
  'A powerful, modern system that can do anything.',
  'Look at it and do what is needed.',
  'Following the recent review, management has decided that the necessary steps should be taken.',
  'It must be fast, reliable, secure and easy to use.',
  'Take the input, apply the rules and pass on the output.',
  'Our aim is to raise quality and cut costs this year.',
  'Please go ahead as we agreed in our meeting.',
];
const CONCRETE = [
  'Summarise each report in a short paragraph.',
  'Given a list of ingredients, suggest a recipe.',
  'Rewrite my text in a friendlier tone and fix the grammar.',
  'Extract the names, dates and amounts from a document into a table.',
  'Write a poem or a story on a subject that I give.',
  'Explain what this code does, line by line.',
  'I paste in my notes and get back practice questions with answers.',
  'Draft a polite reply to each complaint.',
  'Translate a letter into German.',
  'Post a reminder in the chat when a row is added to the spreadsheet.',
  'Check a web page each morning and email me when it changes.',
  'Work out the cost from the quantities and prices that I give you.',
];
/** There are several ways to be vague, and a request need only be near one. */
const NEAREST = 5;

/** Above zero for a text that reads like a job, and below for a mere wish. It seldom leaves -0.2 to 0.2. */
export async function measureConcreteness(text: string, embed: Embed): Promise<number> {
  const [vector, ...poles] = await embed([text, ...VAGUE, ...CONCRETE]);
  if (!vector) return 0;
  const nearness = (examples: Float32Array[]): number => {
    const scores = examples.map((example) => cosine(vector, example)).sort((a, b) => b - a);
    return scores.slice(0, NEAREST).reduce((sum, score) => sum + score, 0) / NEAREST;
  };
  return nearness(poles.slice(VAGUE.length)) - nearness(poles.slice(0, VAGUE.length));
}
