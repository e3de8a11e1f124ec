import { isObject, tryParseJson, type JsonObject } from '../../../core/json.ts';
import type { Message, ToolCall } from '../../../core/message.ts';
import type { ModelRequest } from '../../../core/model.ts';
import type { ToolInfo } from '../../../core/tool.ts';
import type { Connection } from '../wire.ts';
import type { Dialect } from './dialect.ts';

/** The fields that this format's reader kept. Another provider's are left out. */
function keptFields({ opaque }: { opaque?: JsonObject }): JsonObject | undefined {
  return isObject(opaque?.chat) ? opaque.chat : undefined;
}

function toChatCall(call: ToolCall): JsonObject {
  // Servers that fill a template parse past calls again, and fail on one that was malformed.
  const args = isObject(tryParseJson(call.arguments)) ? call.arguments : '{}';
  return {
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: args },
    ...keptFields(call),
  };
}

function toChatMessage(message: Message): JsonObject {
  if (message.role === 'user') return { role: 'user', content: message.text };
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  const { text, toolCalls } = message;
  if (toolCalls.length === 0) return { role: 'assistant', content: text, ...keptFields(message) };
  return {
    role: 'assistant',
    content: text || null,
    tool_calls: toolCalls.map(toChatCall),
    ...keptFields(message),
  };
}

const written = new WeakMap<Message, string>();

/** Each step sends the whole conversation again, so a message is written once. */
function chatJsonOf(message: Message): string {
  let json = written.get(message);
  if (json === undefined) written.set(message, (json = JSON.stringify(toChatMessage(message))));
  return json;
}

export function toChatTools(tools: ToolInfo[]): JsonObject[] | undefined {
  if (tools.length === 0) return undefined;
  return tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
}

export function chatBody(
  connection: Connection,
  { system, messages, tools, schema }: ModelRequest,
  dialect: Dialect,
): string {
  const { model, temperature, maxOutputTokens } = connection;
  const conversation = messages.map(chatJsonOf);
  if (system) conversation.unshift(JSON.stringify({ role: 'system', content: system }));
  const settings = JSON.stringify({
    model,
    tools: toChatTools(tools),
    response_format: schema && { type: 'json_schema', json_schema: { name: 'answer', schema } },
    temperature: dialect.takesTemperature ? temperature : undefined,
    [dialect.limitField]: maxOutputTokens,
    // Otherwise OpenRouter drops the middle of a prompt that is too long.
    transforms: connection.provider === 'openrouter' ? [] : undefined,
    stream: true,
    stream_options: dialect.takesStreamOptions ? { include_usage: true } : undefined,
  });
  return `${settings.slice(0, -1)},"messages":[${conversation.join(',')}]}`;
}
