import { MusterError } from '../core/errors.ts';
import { wordsOf, type Brief, type PlastesContext } from './context.ts';

const MAX_BRIEF_LENGTH = 20_000;

/** Checks the user's words, and takes out any secret, since they go to a model and into a file. */
export function admitWords(context: PlastesContext, given: Brief): Brief {
  const length = given.answers.reduce((sum, { answer }) => sum + answer.length, given.request.length);
  if (length > MAX_BRIEF_LENGTH) {
    throw new MusterError(
      'too_large',
      `The request has ${length} characters, and the limit is ${MAX_BRIEF_LENGTH}.`,
      {
        hint: 'Describe the job alone. Reference text belongs in a file that the agent lists under `files`.',
      },
    );
  }
  if (context.redact(wordsOf(given)) !== wordsOf(given)) {
    context.workspace.reporter.warn(
      'The request holds a secret, which was left out. Give it to a tool through a variable instead.',
    );
  }
  return {
    request: context.redact(given.request),
    answers: given.answers.map((one) => ({ ...one, answer: context.redact(one.answer) })),
  };
}

export function openBrief(context: PlastesContext, request: string, answers: string[] = []): Brief {
  if (request.trim() === '') {
    throw new MusterError('usage', 'The request is empty.', {
      hint: 'Say, in a sentence or a few, what the agent gets and what it should do with it.',
    });
  }
  const tidy = (text: string): string => text.replace(/\r\n?/g, '\n').trim();
  return admitWords(context, {
    request: tidy(request),
    answers: answers
      .map(tidy)
      .filter(Boolean)
      .map((answer) => ({ answer })),
  });
}
