import { tryParseJson } from '../../../../core/json.ts';
import type { ModelRequest } from '../../../../core/model.ts';
import type { ChatItem, FunctionCallItem } from '../../runtime/llama-types.ts';

/**
 * A request as the runtime's chat history, which ends with the model's open turn. There, all that
 * happens between two user messages is one turn, and a call holds its own result.
 */
export function toChatHistory({ system, messages }: ModelRequest): ChatItem[] {
  const history: ChatItem[] = system ? [{ type: 'system', text: system }] : [];
  const calls = new Map<string, FunctionCallItem>();
  const modelTurn = (): (string | FunctionCallItem)[] => {
    const last = history.at(-1);
    if (last?.type === 'model') return last.response;
    const response: (string | FunctionCallItem)[] = [];
    history.push({ type: 'model', response });
    return response;
  };

  for (const message of messages) {
    if (message.role === 'user') history.push({ type: 'user', text: message.text });
    else if (message.role === 'tool') {
      const call = calls.get(message.callId);
      if (call) call.result = message.isError ? { error: message.text } : message.text;
    } else {
      const turn = modelTurn();
      if (message.text) turn.push(message.text);
      message.toolCalls.forEach(({ id, name, arguments: json, opaque }, index) => {
        const call: FunctionCallItem = {
          type: 'functionCall',
          name,
          params: tryParseJson(json) ?? {},
          result: undefined,
          // The very text that the model wrote is what its context has already evaluated.
          rawCall: opaque?.llamaCall,
          startsNewChunk: index === 0,
        };
        calls.set(id, call);
        turn.push(call);
      });
    }
  }
  modelTurn();
  return history;
}
