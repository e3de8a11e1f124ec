import type { LanguageModelV3Message, SharedV3ProviderOptions } from '@ai-sdk/provider';
import { isObject } from '../../../core/json.ts';
import type { AssistantMessage, Message } from '../../../core/message.ts';
import type { ModelRequest } from '../../../core/model.ts';
import { argumentsOf, NOTHING } from '../wire.ts';

/** A part of a reply, in its place and with its signature. Calls stand in the order of `toolCalls`. */
export interface Part {
  type: 'text' | 'reasoning' | 'tool-call';
  text: string;
  providerOptions?: SharedV3ProviderOptions;
}

type AssistantContent = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'];

/** An id may have come from another provider, and Anthropic takes only these characters. */
function portableId(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}

export function textOf(parts: Part[]): string {
  return parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

/** Signatures hold only for the model that gave them, and for a message that has not been changed since. */
function partsOf({ text, toolCalls, opaque }: AssistantMessage, modelName: string): Part[] {
  const kept = opaque?.sdk;
  if (isObject(kept) && kept.model === modelName && Array.isArray(kept.parts)) {
    const parts = kept.parts as Part[];
    const calls = parts.filter(({ type }) => type === 'tool-call');
    if (textOf(parts) === text && calls.length === toolCalls.length) return parts;
  }
  return [{ type: 'text', text }, ...toolCalls.map((): Part => ({ type: 'tool-call', text: '' }))];
}

function assistantContent(message: AssistantMessage, modelName: string): AssistantContent {
  const calls = [...message.toolCalls];
  const content = partsOf(message, modelName).flatMap(({ type, text, providerOptions }): AssistantContent => {
    if (type === 'reasoning') return [{ type, text, providerOptions }];
    if (type === 'text') return text.trim() ? [{ type, text, providerOptions }] : [];
    const call = calls.shift();
    if (!call) return [];
    return [
      {
        type,
        toolCallId: portableId(call.id),
        toolName: call.name,
        input: argumentsOf(call),
        providerOptions,
      },
    ];
  });
  return content.length > 0 ? content : [{ type: 'text', text: NOTHING }];
}

function toSdkMessage(message: Message, modelName: string): LanguageModelV3Message {
  if (message.role === 'assistant')
    return { role: 'assistant', content: assistantContent(message, modelName) };
  const { text } = message;
  if (message.role === 'user') return { role: 'user', content: [{ type: 'text', text }] };
  const output = { type: message.isError ? 'error-text' : 'text', value: text } as const;
  return {
    role: 'tool',
    content: [
      { type: 'tool-result', toolCallId: portableId(message.callId), toolName: message.name, output },
    ],
  };
}

export function toPrompt({ system, messages }: ModelRequest, modelName: string): LanguageModelV3Message[] {
  const prompt: LanguageModelV3Message[] = system.trim() ? [{ role: 'system', content: system }] : [];
  for (const message of messages) {
    const next = toSdkMessage(message, modelName);
    const last = prompt.at(-1);
    // Google wants the results of one turn's calls in one message.
    if (next.role === 'tool' && last?.role === 'tool') last.content.push(...next.content);
    else prompt.push(next);
  }
  return prompt;
}
