import type { AssistantMessage, Message } from '../../../../core/message.ts';
import type { ChatTurn } from './format.ts';

/** A mark is one of the model's control tokens. Text never becomes one, whatever it spells. */
export type Piece = { mark: string } | { text: string };

const START = { mark: '<|im_start|>' };
const END = { mark: '<|im_end|>' };

export function piecesOf({ role, text, isUnclosed }: ChatTurn): Piece[] {
  return [START, { text: `${role}\n${text}` }, ...(isUnclosed ? [] : [END, { text: '\n' }])];
}

/** The results of one reply's calls share a user's turn. */
export function toTurns(
  messages: Message[],
  write: (message: AssistantMessage, index: number) => string,
): ChatTurn[] {
  const turns: ChatTurn[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === 'user') turns.push({ role: 'user', text: message.text });
    else if (message.role === 'assistant') turns.push({ role: 'assistant', text: write(message, index) });
    else {
      const result = `<tool_response>\n${message.isError ? 'Error: ' : ''}${message.text}\n</tool_response>`;
      const earlier = messages[index - 1]?.role === 'tool' ? turns.pop() : undefined;
      turns.push({ role: 'user', text: earlier ? `${earlier.text}\n${result}` : result });
    }
  }
  return turns;
}
