import type { ModelRequest } from '../../../../core/model.ts';
import type { ToolInfo } from '../../../../core/tool.ts';

/** How one family of models writes a conversation, its tools and its calls. All of them use ChatML's turns. */
export interface ChatFormat {
  name: string;
  /** Every turn before the answer. */
  turns(request: ModelRequest, thinks: boolean): ChatTurn[];
  /** What the answer's turn starts with. */
  opening(thinks: boolean): string;
  /** What follows the model's thoughts. Absent for a model that does not think. */
  endOfThought?: string;
  /** The calls in one `<tool_call>` block, or `undefined` when it cannot be read. */
  readCalls(block: string, tools: ToolInfo[]): WrittenCall[] | undefined;
}

export interface ChatTurn {
  role: 'system' | 'user' | 'assistant';
  text: string;
  /** The model's template leaves this turn without its end mark, and the model was trained so. */
  isUnclosed?: boolean;
}

export interface WrittenCall {
  name: string;
  /** JSON text, which may be malformed. */
  arguments: string;
  /** Where that text starts in the block, if the model wrote it as JSON. */
  argumentsAt?: number;
}

export const CALL_START = '<tool_call>';
export const CALL_END = '</tool_call>';
