// A chat request as a run. The agent's file decides its model, settings and tools, so the caller's are passed over.
import * as z from 'zod/mini';
import { MusterError } from '../../core/errors.ts';
import type { Message } from '../../core/message.ts';
import type { Upload } from '../api-types.ts';
import { checked } from '../request.ts';
import type { RunRequest } from '../services.ts';

const part = z.object({
  type: z.string(),
  text: z.optional(z.string()),
  file: z.optional(z.object({ filename: z.string(), file_data: z.string() })),
});
const message = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z.nullish(z.union([z.string(), z.array(part)])),
});
const chatRequest = z.object({
  model: z.string(),
  messages: z.array(message),
  n: z.nullish(z.literal(1)),
  stream: z.nullish(z.boolean()),
  stream_options: z.nullish(z.object({ include_usage: z.nullish(z.boolean()) })),
});

type ChatMessage = z.infer<typeof message>;

export interface Chat {
  run: RunRequest;
  stream: boolean;
  includeUsage: boolean;
}

function partsOf({ content }: ChatMessage): z.infer<typeof part>[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}

function textOf(given: ChatMessage): string {
  return partsOf(given)
    .flatMap(({ text }) => text ?? [])
    .join('\n');
}

function filesOf(given: ChatMessage): Upload[] {
  return partsOf(given).flatMap(({ type, file }): Upload[] => {
    if (type === 'text') return [];
    if (file)
      return [
        { name: file.filename, content: file.file_data.replace(/^data:[^,]*,/, ''), encoding: 'base64' },
      ];
    throw new MusterError('invalid_input', `An agent takes text and files, and not ${type}.`, {
      hint: 'Send parts of the type text, or of the type file with filename and file_data.',
    });
  });
}

/** A caller's system message counts as its user's words: the agent's instruction is not the caller's to set. */
function earlierTurn(given: ChatMessage): Message[] {
  const text = textOf(given);
  if (text === '' || given.role === 'tool' || given.role === 'function') return [];
  return [given.role === 'assistant' ? { role: 'assistant', text, toolCalls: [] } : { role: 'user', text }];
}

export function readChat(body: unknown): Chat {
  const { model, messages, stream, stream_options } = checked(
    chatRequest,
    body,
    "OpenAI's Chat Completions API",
  );
  const last = messages.at(-1);
  if (last?.role !== 'user') {
    throw new MusterError('invalid_input', "The last of the messages must be the user's.", {
      hint: 'End them with one whose role is user.',
    });
  }
  const history = messages.slice(0, -1).flatMap(earlierTurn);
  return {
    run: { agent: model, input: textOf(last), files: filesOf(last), history },
    stream: stream === true,
    includeUsage: stream_options?.include_usage === true,
  };
}
