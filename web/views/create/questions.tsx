import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Generated } from '../../../src/server/api-types.ts';
import { useFocus } from '../../hooks/use-focus.ts';
import { Button, Form } from '../../parts/controls.tsx';

interface QuestionsProps {
  questions: Extract<Generated, { status: 'needs_clarification' }>['questions'];
  isNew: boolean;
  onAnswer: (answers: string[]) => void;
}

export function Questions({ questions, isNew, onAnswer }: QuestionsProps): JSX.Element {
  const [answers, setAnswers] = useState(questions.map(() => ''));
  const first = useFocus<HTMLInputElement>(isNew);
  const given = answers.map((answer) => answer.trim()).filter(Boolean);
  const answer = (index: number, text: string): void => setAnswers((last) => last.with(index, text));

  return (
    <Form class="card stack" aria-label="Questions" onSubmit={() => onAnswer(given)}>
      <h2>Plastes needs to know more</h2>
      {questions.map(({ question, options, example }, index) => (
        <div class="stack close">
          <label class="field">
            {question}
            <input
              ref={index === 0 ? first : undefined}
              placeholder={example && `For example: ${example}`}
              required={index === 0 && given.length === 0}
              value={answers[index]}
              onInput={(event) => answer(index, event.currentTarget.value)}
            />
          </label>
          {options && (
            <div class="row">
              {options.map((option) => (
                <Button onClick={() => answer(index, option)}>{option}</Button>
              ))}
            </div>
          )}
        </div>
      ))}
      <div>
        <Button look="primary">Answer</Button>
      </div>
    </Form>
  );
}
