import type { Model } from '../core/model.ts';
import { MAX_QUESTIONS, type Question, type Reading } from './analysis.ts';
import { admitWords } from './brief.ts';
import { withFirstCase } from './cases.ts';
import type { Brief, PlastesContext } from './context.ts';

const MAX_ROUNDS = 3;

export const READER = 'reader';

/** By the model if it can decide, and else by the reader. A model that fails is never replaced by the reader. */
export async function analyse(context: PlastesContext, model: Model, brief: Brief): Promise<Reading> {
  if (model.traits.decides) {
    const { analyseWithModel } = await import('./model/analyse.ts');
    return analyseWithModel(context, model, brief);
  }
  const { readRequest } = await import('./reader/read-request.ts');
  const answers = brief.answers.map(({ answer }) => answer);
  const { searchTools } = context;
  const reading = await readRequest(brief.request, answers, {
    embed: await context.openEmbedder(),
    searchTools,
  });
  return 'analysis' in reading ? { ...reading, analysis: withFirstCase(reading.analysis) } : reading;
}

/** Reads the brief, and asks while there is somebody to ask. The brief that comes back holds their answers. */
export async function untilClear<T extends object>(
  context: PlastesContext,
  first: Brief,
  read: (brief: Brief) => Promise<T | { questions: Question[] }>,
): Promise<(T & { brief: Brief }) | { questions: Question[] }> {
  let brief = first;
  for (let round = 0; ; round++) {
    const reading = await read(brief);
    if (!('questions' in reading)) return { ...reading, brief };
    const questions = reading.questions.slice(0, MAX_QUESTIONS);
    if (!context.ask || round === MAX_ROUNDS) return { questions };

    const answers: Brief['answers'] = [];
    for (const question of questions) {
      const answer = (await context.ask(question)).trim();
      if (answer !== '') answers.push({ question: question.question, answer });
    }
    if (answers.length === 0) return { questions };
    brief = admitWords(context, { ...brief, answers: [...brief.answers, ...answers] });
  }
}
