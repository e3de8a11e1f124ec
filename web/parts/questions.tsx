import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Unclear } from '../../src/server/api-types.ts';
import { useFocus } from '../hooks/use-focus.ts';
import { answered, withQuestions, type Exchange } from '../state/exchanges.ts';
import { Button, Field, Form } from './controls.tsx';
import { Caution } from './states.tsx';

interface QuestionsProps {
  questions: Unclear['questions'];
  /** They can be changed too. */
  earlier: Exchange[];
  takesFocus: boolean;
  onAnswer: (exchanges: Exchange[]) => void;
}

export function Questions({ questions, earlier, takesFocus, onAnswer }: QuestionsProps): JSX.Element {
  const [exchanges, setExchanges] = useState(withQuestions(earlier, questions));
  const first = useFocus<HTMLInputElement>(takesFocus);
  const isAsked = ({ question }: Exchange): boolean => questions.some((one) => one.question === question);
  const firstAsked = exchanges.find(isAsked);

  return (
    <Form class="card stack" aria-label="Questions" onSubmit={() => onAnswer(answered(exchanges))}>
      <h2>Plastes needs to know more</h2>
      {earlier.some(isAsked) && (
        <Caution text="That answer did not settle it. Change it, or change the request." />
      )}
      {exchanges.map((exchange, index) => {
        const { question, options, example } = exchange;
        const change = (answer: string): void =>
          setExchanges((last) => last.with(index, { ...exchange, answer }));
        return (
          <div class="stack close">
            <Field
              field={exchange === firstAsked ? first : undefined}
              label={question}
              placeholder={example && `For example: ${example}`}
              value={exchange.answer}
              onChange={change}
            />
            {options && (
              <div class="row">
                {options.map((option) => (
                  <Button onClick={() => change(option)}>{option}</Button>
                ))}
              </div>
            )}
          </div>
        );
      })}
      <div>
        <Button look="primary">Answer</Button>
      </div>
    </Form>
  );
}
