// The job that every contender is given, and the tool that it needs.
// Usage: node <contender>.mjs <prompt> <agents at once>
import { readFile } from 'node:fs/promises';

const [prompt, agents] = process.argv.slice(2);

export const BASE_URL = process.env.OPENAI_BASE_URL;
export const API_KEY = process.env.OPENAI_API_KEY;
export const MODEL = 'scripted';
export const INSTRUCTION = 'Read the note, and report.';
export const MAX_STEPS = 500;

export const TOOL = { name: 'read_file', description: 'Reads a text file.' };
export const read = ({ path }) => readFile(path, 'utf8');

/** Starts every agent at once, and prints an answer a line. */
export async function runAll(ask) {
  const answers = await Promise.all(Array.from({ length: Number(agents) }, () => ask(prompt)));
  console.log(answers.join('\n'));
}
