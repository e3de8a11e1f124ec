import { MusterError } from '../../core/errors.ts';
import type { StreamEvent } from '../api-types.ts';

function cannotWithdraw(): MusterError {
  return new MusterError(
    'model_failed',
    'The answer broke off, and what was streamed cannot be taken back.',
    {
      hint: 'Send the request again.',
      retryable: true,
    },
  );
}

/**
 * A run's answer for a stream that can only grow. After a retry it goes on if the model says the same
 * again, and else throws: two attempts are never joined. What a model says before it calls a tool stays,
 * as a paragraph of its own.
 */
export class AppendOnlyAnswer {
  /** Of the model call that is under way: what the caller has, and what the latest attempt has written. */
  #sent = '';
  #written = '';
  #span: string | undefined;
  #separator = '';

  /** Gives the text to send. */
  take(event: StreamEvent): string {
    if (event.type === 'model_retried' && event.span === this.#span) this.#written = '';
    if (event.type === 'model_started') this.#endParagraph();
    if (event.type !== 'text_delta' || !event.final) return '';
    this.#span = event.span;
    const wasLevel = this.#written.length === this.#sent.length;
    this.#written += event.text;
    if (wasLevel) return this.#send(event.text);
    if (this.#sent.startsWith(this.#written)) return '';
    if (!this.#written.startsWith(this.#sent)) throw cannotWithdraw();
    return this.#send(this.#written.slice(this.#sent.length));
  }

  /** Gives what is left to send of the whole answer. */
  finish(answer: string): string {
    if (!answer.startsWith(this.#sent)) this.#endParagraph();
    return this.#send(answer.slice(this.#sent.length));
  }

  #endParagraph(): void {
    if (this.#written !== this.#sent) throw cannotWithdraw();
    if (this.#sent !== '') this.#separator = '\n\n';
    this.#sent = this.#written = '';
  }

  #send(text: string): string {
    if (text === '') return '';
    const piece = this.#separator + text;
    this.#separator = '';
    this.#sent += text;
    return piece;
  }
}
