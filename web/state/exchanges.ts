import type { Unclear } from '../../src/server/api-types.ts';

export type Exchange = Unclear['questions'][number] & { answer: string };

/** The earlier ones, and then the new. A question that comes again stays in its place, with the answer that did not settle it. */
export function withQuestions(earlier: Exchange[], questions: Unclear['questions']): Exchange[] {
  const fresh = questions.filter(({ question }) => !earlier.some((one) => one.question === question));
  return [...earlier, ...fresh.map((question) => ({ ...question, answer: '' }))];
}

export function answered(exchanges: Exchange[]): Exchange[] {
  return exchanges.filter(({ answer }) => answer.trim() !== '');
}
