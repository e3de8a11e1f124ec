import { AnswerText } from '../../core/answer-text.ts';
import type { RunEvent } from '../../core/events.ts';
import { harmless } from '../terminal.ts';

export interface AnswerStream {
  onEvent(event: RunEvent): void;
  /** Ends a line that is under way, before something else is written. */
  breakLine(): void;
  /** What is left to print of the final answer. */
  remainderOf(answer: string): string;
}

/** Prints the answer as the model writes it. */
export function streamAnswer(): AnswerStream {
  const text = new AnswerText();
  let midLine = false;

  function breakLine(): void {
    if (midLine) process.stdout.write('\n');
    midLine = false;
  }

  return {
    breakLine,
    onEvent(event) {
      if (event.type === 'model_started' || event.type === 'model_retried') breakLine();
      const part = text.take(event);
      if (part === '') return;
      process.stdout.write(process.stdout.isTTY ? harmless(part) : part);
      midLine = !part.endsWith('\n');
    },
    remainderOf(answer) {
      const { shown } = text;
      const isUnderWay = shown !== '' && answer.startsWith(shown);
      if (isUnderWay && shown !== answer) return answer.slice(shown.length);
      breakLine();
      return isUnderWay ? '' : answer;
    },
  };
}
