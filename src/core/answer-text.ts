// Which part of a model's text may be shown as the answer while the model is still writing.
import type { RunEvent } from './events.ts';

/** How the common chat templates open a tool call. It leaks as text when a server does not parse it. */
export const TOOL_CALL_TAG: RegExp =
  /<\|?(?:tool_calls?|tool_use|tool_code|function_calls?|python_tag)\|?>|<function(?:=|\s+name=)|<invoke\s+name=|\[TOOL_CALLS\]|<｜tool▁call/i;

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

/** Follows the text of the latest model call that may be the answer. */
export class AnswerText {
  /** The part that has been released. */
  shown = '';
  #text = '';
  #span: string | undefined;

  /** Gives what the event adds to `shown`. */
  take(event: RunEvent): string {
    const startsOver = event.type === 'model_started' || event.type === 'model_retried';
    if (startsOver) [this.#text, this.shown] = ['', ''];
    if (event.type !== 'text_delta' || !event.final) return '';
    this.#span = event.span;
    this.#text += event.text;
    const part = this.#text.slice(this.shown.length, safeLength(this.#text, this.shown.length));
    this.shown += part;
    return part;
  }

  /** The end of the answer, if the text that was followed became the answer and some of it was held back. */
  heldBack(answer: unknown): RunEvent | undefined {
    if (this.#span === undefined || answer !== this.#text || this.shown === this.#text) return undefined;
    return { type: 'text_delta', span: this.#span, text: this.#text.slice(this.shown.length), final: true };
  }
}
