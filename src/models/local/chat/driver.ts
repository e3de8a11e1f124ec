import type { JsonSchema } from '../../../core/json.ts';
import type { ToolCall } from '../../../core/message.ts';
import type { ModelRequest } from '../../../core/model.ts';
import type { Sampling, Sequence } from '../runtime/llama-types.ts';
import type { GrammarLimits } from './grammar-schema.ts';

/** Speaks to one model in its own format: Muster's for the models that it offers, the runtime's for others. */
export interface Driver {
  /** The format's name, for messages. */
  format: string;
  /** False when tools could only be put in a made-up syntax that the model has never met. */
  rendersTools: boolean;
  prepare(request: ModelRequest, options: PromptOptions): Prompt;
}

export interface PromptOptions {
  /** 0 turns thinking off. */
  thoughtTokens: number;
  /** For the grammar of a tool's arguments. */
  limits: GrammarLimits;
}

export interface Prompt {
  tokens: number[];
  /** How many of them the next request of this kind will start with too. */
  fixedTokens: number;
  /** The sequence holds a start of `tokens`, and has room for `maxTokens` more. */
  answer(sequence: Sequence, options: AnswerOptions): Promise<Written>;
}

export interface AnswerOptions {
  maxTokens: number;
  sampling: Sampling;
  /** In the grammar's dialect. */
  schema?: JsonSchema;
  /** Ends the answer where it stands. */
  stop: AbortSignal;
  onText: (text: string) => void;
}

export interface Written {
  calls: Omit<ToolCall, 'id'>[];
  /** It reached `maxTokens`. */
  isCut: boolean;
}

export const MAX_PARALLEL_CALLS = 8;
