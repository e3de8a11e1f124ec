import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AppendOnlyAnswer } from './append-only.ts';

const span = 'agent/1';
const delta = (text: string) => ({ type: 'text_delta', span, text, final: true }) as const;

test('whatever the attempts, the caller gets exactly the last, or an error if it has text that is not its start', () => {
  const attempt = fc.array(fc.constantFrom('a', 'b', 'ab', 'aa'), { maxLength: 4 });
  fc.assert(
    fc.property(fc.array(attempt, { minLength: 1, maxLength: 4 }), (attempts) => {
      const answer = new AppendOnlyAnswer();
      const texts = attempts.map((pieces) => pieces.join(''));
      const last = texts.at(-1)!;
      const stream = () =>
        attempts
          .flatMap((pieces) => [{ type: 'model_retried', span, reason: '' } as const, ...pieces.map(delta)])
          .map((event) => answer.take(event))
          .join('') + answer.finish(last);
      if (texts.every((text) => last.startsWith(text))) expect(stream()).toBe(last);
      else expect(stream).toThrow('cannot be taken back');
    }),
  );
});

test('what is said before a tool call is a paragraph of its own', () => {
  const answer = new AppendOnlyAnswer();
  const events = [
    delta('Let me look.'),
    { type: 'model_started', span: 'agent/2', model: 'm' } as const,
    delta('It is'),
  ];
  expect(events.map((event) => answer.take(event)).join('') + answer.finish('It is 4.')).toBe(
    'Let me look.\n\nIt is 4.',
  );
});
