import type { RunEvent } from '../../core/events.ts';
import { TOOL_CALL_TAG } from '../../engine/tagged-call.ts';
import { harmless } from '../terminal.ts';

/** Enough characters to tell the start of a tool call's tag from text. */
const LOOKAHEAD = 20;

/** How much of an unfinished text is certainly not a tool call written as text. */
function safeLength(text: string, from: number): number {
  // One that opens as JSON or as a code block can be judged only when it is whole.
  if (/^\s*[`[{]/.test(text)) return 0;
  const fresh = text.slice(from);
  const tag = fresh.search(TOOL_CALL_TAG);
  if (tag >= 0) return from + tag;
  const opening = fresh.slice(-LOOKAHEAD).search(/[<[]/);
  return opening < 0 ? text.length : Math.max(from, text.length - LOOKAHEAD) + opening;
}

export interface AnswerStream {
  onEvent(event: RunEvent): void;
  /** Ends a line that is under way, before something else is written. */
  breakLine(): void;
  /** What is left to print of the final answer. */
  remainderOf(answer: string): string;
}

/** Prints the answer as the model writes it. */
export function streamAnswer(): AnswerStream {
  let text = '';
  let shown = 0;
  let midLine = false;

  function breakLine(): void {
    if (midLine) process.stdout.write('\n');
    midLine = false;
  }

  return {
    breakLine,
    onEvent(event) {
      if (event.type === 'model_started' || event.type === 'model_retried') {
        breakLine();
        [text, shown] = ['', 0];
      }
      if (event.type !== 'text_delta' || !event.final) return;
      text += event.text;
      const part = text.slice(shown, safeLength(text, shown));
      if (part === '') return;
      process.stdout.write(process.stdout.isTTY ? harmless(part) : part);
      shown += part.length;
      midLine = !part.endsWith('\n');
    },
    remainderOf(answer) {
      const isUnderWay = shown > 0 && answer.startsWith(text.slice(0, shown));
      if (isUnderWay && shown < answer.length) return answer.slice(shown);
      breakLine();
      return isUnderWay ? '' : answer;
    },
  };
}
